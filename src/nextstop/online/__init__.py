"""The live learner, which updates a ranker from feedback while it serves."""
