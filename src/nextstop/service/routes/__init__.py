"""The endpoints, a file a subject. Each has a `router`, with paths below /v1/guides/{guide} unless it says so."""
