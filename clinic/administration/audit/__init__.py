"""The page on which administrators read the audit trail."""
