"""Folds, scores, importance, and the comparison that decides which model serves."""
