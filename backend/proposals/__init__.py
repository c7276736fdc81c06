"""What agents ask for, and who or what decides."""
