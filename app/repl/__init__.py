"""The inline front end."""
