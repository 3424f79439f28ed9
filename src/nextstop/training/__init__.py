"""Fitting models, checking them and publishing them."""
