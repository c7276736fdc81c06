"""Child processes: their environment, their end, and whose descendant a caller is."""
