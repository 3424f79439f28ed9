"""`nextstop demo`: building the demo's guide, and showing it."""
