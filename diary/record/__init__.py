"""The patient's entries: checking, merging and reading them, and the days that follow from them."""
