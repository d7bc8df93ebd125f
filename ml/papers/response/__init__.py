"""The methods of Parrales Bravo 2019, for response to BoNT-A."""
