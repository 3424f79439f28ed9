"""Changing a plan that already exists."""
