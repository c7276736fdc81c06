"""The `foredeck` program. It imports only the standard library and platformdirs, so a call starts fast."""
