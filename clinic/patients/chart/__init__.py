"""The page on which staff review one patient."""
