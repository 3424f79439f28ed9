"""The HTTP service and its pages. It holds no logic of its own: it checks who asks, and calls the facades."""
