"""Routers: models of which places lie between the two ends of a trip."""
