"""OpenStreetMap files: their places, streets and basemap."""
