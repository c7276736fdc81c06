"""Finding out what is wrong, without changing anything."""
