"""Models that predict a visitor's stars."""
