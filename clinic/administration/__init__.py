"""Running a clinic: its settings, its staff and its audit trail."""
