"""A scripted agent and a scratch repository, for trying Foredeck without an account."""
