"""What each turn did to the workspace, and taking it back."""
