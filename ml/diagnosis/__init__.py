"""Diagnosis from a table of answers, for any set of classes."""
