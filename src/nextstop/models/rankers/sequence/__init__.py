"""Rankers that are networks over a visitor's latest visits: what they share, and TRACE's baselines."""
