"""What `focuscrawl doctor` looks at. No check changes a server: it joins and migrates nothing."""
