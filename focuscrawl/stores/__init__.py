"""Pages and records in MongoDB or SQLite; tasks and runs in MySQL or SQLite."""
