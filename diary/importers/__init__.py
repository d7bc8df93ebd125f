"""Files to plain values, one module per format. `diaries.read` recognises which."""
