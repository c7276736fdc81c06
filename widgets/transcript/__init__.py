"""A transcript whose cost depends on the size of the screen, and the paging that it shares with proposals."""
