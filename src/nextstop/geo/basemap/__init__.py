"""What a map draws, cut into tiles."""
