"""What the Changes tab is made of."""
