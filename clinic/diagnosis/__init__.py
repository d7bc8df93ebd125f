"""The intake's assessment, confirmed diagnoses and the case library."""
