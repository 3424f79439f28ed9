"""A published version of a guide, loaded to answer: lists, map tiles, batch lists and an experiment's arms."""
