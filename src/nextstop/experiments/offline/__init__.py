"""Comparisons of models on held-out visits, and their reports."""
