"""The crowd, and what it says about candidate places for one context."""
