"""The adapter, the command declarations, and one package for each service."""
