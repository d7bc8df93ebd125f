"""The International Classification of Headache Disorders, 3rd edition, as pure functions."""
