"""Commands about terminals and forwarded ports."""
