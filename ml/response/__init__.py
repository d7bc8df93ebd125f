"""Response to a treatment, from one row for each cycle."""
