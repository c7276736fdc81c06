"""Colours and stylesheets, for every front end."""
