"""Simulated visitors: the online experiment of the TRACE paper, and the demo's people."""
