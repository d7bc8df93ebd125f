"""Trains the models, and scores patients with them. Only this package imports `ml`."""
