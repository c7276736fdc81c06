"""A person's terminals: real pseudo-terminals, emulated here so that they outlive any window."""
