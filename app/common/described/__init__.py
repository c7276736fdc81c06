"""The human forms of results, for the features whose results need more than a row of a table."""
