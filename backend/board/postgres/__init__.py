"""A board in PostgreSQL, shared between machines."""
