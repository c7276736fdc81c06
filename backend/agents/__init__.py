"""Named agents: their files, and which one a run uses."""
