"""Looks over all that Foredeck keeps and depends on, for `doctor` and `uninstall`."""
