"""A board as plain files, shared by processes that take no lock."""
