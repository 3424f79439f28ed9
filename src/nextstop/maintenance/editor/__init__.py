"""The operator's edits of places, and what needs their attention."""
