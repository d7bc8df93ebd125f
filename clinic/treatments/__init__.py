"""BoNT-A cycles and other preventives, and whether they work."""
