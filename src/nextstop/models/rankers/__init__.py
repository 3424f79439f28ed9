"""Models that score places for a list."""
