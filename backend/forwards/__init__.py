"""TCP relays between loopback ports."""
