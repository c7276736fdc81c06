"""The programs that speak ACP: which are known, and how each is started."""
