"""The orienteering problem with time windows, and the search that solves it."""
