"""The event log: SQLite in the guide, or PostgreSQL."""
