"""Notes that staff and patients write."""
