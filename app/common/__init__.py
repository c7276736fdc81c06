"""What the front ends share: parsing commands, describing results, following the log."""
