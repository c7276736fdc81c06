"""One function for each command, joining a declaration to the services."""
