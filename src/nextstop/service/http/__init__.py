"""What every request passes through: access, bodies, limits, answers and failures."""
