"""From a sheet of cells to the table of visits."""
