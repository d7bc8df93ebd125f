"""`study`: trains and validates on a file, with the code that the scheduled jobs use."""
