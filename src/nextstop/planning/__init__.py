"""Day plans: choosing and ordering places within their hours, and exporting the result."""
