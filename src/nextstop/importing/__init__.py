"""Users' files and frames, turned into the guide's tables."""
