"""What the publishers of places mean by their categories and attributes."""
