"""Distances, opening hours and travel times."""
