"""Experiments on real visitors, and what the log says of the traffic."""
