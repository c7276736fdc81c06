"""The command table: each operation declared once, apart from its handler."""
