"""Model providers: where they are, their keys, and whether they answer."""
