"""Changes to a guide: importing, fitting, checking and publishing."""
