"""A terminal that runs elsewhere: its screen, and the row of terminals to choose from."""
