"""Bringing a diary file in: reading it, previewing it, storing it and undoing that."""
