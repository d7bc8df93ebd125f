"""The pages for joining, the account and the second factor."""
