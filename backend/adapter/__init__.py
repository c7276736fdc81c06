"""How a front end reaches the backend: over HTTP to the daemon, or in its own process."""
