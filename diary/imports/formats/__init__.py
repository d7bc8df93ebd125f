"""One module for each layout of diary file. `diaries.read` recognises which a file has."""
