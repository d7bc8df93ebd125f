"""Patterns in one patient's diary, as pure functions."""
