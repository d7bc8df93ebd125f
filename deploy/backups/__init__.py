"""One backup format for both databases: a zip of a manifest and a file of JSON lines per table."""
