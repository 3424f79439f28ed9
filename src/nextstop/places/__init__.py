"""What each place is, and finding places by name."""
