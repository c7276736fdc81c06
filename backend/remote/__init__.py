"""Working on another machine: the link through ssh, and what crosses it."""
