"""Changes to a stored guide other than training: imports, folding the log, erasure and encoding."""
