"""Running a named agent: its own home for each runtime, and what happens when that is changed by hand."""
