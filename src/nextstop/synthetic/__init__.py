"""Generated places and simulated visitors, who know nothing of the models."""
