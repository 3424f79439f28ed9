"""Bringing a guide that an earlier version stored up to date."""
