"""Arguments in, text or structured data out."""
