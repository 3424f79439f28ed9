"""A traveller's saved places: reading their files, and matching them to the guide."""
