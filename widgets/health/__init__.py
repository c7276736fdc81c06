"""What the Health tab shows."""
