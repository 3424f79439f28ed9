"""Sentences as data. Code says what it means by a code and parameters, and one catalogue turns that into words."""

from nextstop.messages.sentences import Why, say, texts, verbatim

__all__ = ["Why", "say", "texts", "verbatim"]
