"""A self-hosted travel recommender."""
