"""From a request to a list: eligible places, shortlist, scores, choice and reasons."""
