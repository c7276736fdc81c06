"""The task board: its rules, the two stores that can hold it, and the workers that claim from it."""
