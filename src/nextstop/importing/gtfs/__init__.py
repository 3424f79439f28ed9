"""GTFS feeds, read by the General Transit Feed Specification Reference."""
