"""Pages that scripts draw: telling them, and what is learned from watching a browser draw one."""
