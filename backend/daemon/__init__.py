"""Starting, finding and serving the daemon."""
