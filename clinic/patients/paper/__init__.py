"""Copying in a paper diary."""
