"""The default ranker: a small network over the signals."""
