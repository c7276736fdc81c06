"""The task board: its columns, its workers, and one task in full."""
