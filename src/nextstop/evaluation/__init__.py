"""Splits, cases and metrics for a given recommender."""
