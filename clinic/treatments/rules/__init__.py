"""Definitions of response and the guidelines' rules, as pure functions."""
