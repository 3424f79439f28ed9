"""Text as vectors and as words: encoders, where they come from, and encoding each text once."""
