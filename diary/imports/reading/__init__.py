"""Turns bytes into tables, and cells into values."""
