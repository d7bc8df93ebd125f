"""The clinic's side of importing: its pages, and the rows that staff wrote."""
