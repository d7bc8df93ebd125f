"""What a valid entry is, whether it comes through the API or in a file."""
