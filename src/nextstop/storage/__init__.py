"""The guide's folder: its manifest, its immutable parts and the one lock for writers."""
