"""Places, visits, contexts, ids and errors: the words that every other package uses."""
