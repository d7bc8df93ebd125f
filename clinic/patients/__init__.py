"""The patient list, and one patient's chart, notes and paper diary."""
