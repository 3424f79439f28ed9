"""Street networks, and shortest paths along them."""
