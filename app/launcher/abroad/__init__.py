"""The launcher with --host: the near end of a link."""
