"""The event log in SQLite, and the views that are kept beside it."""
