"""The far end of a link: what ssh starts on the other machine for --host."""
