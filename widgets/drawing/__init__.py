"""From records to styled text, with Rich and without Textual, so that every front end can use it."""
