"""Files that belong to the user: settings, rules and the Active Context."""
