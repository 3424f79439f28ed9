"""The service's processes: the supervisor, its workers, their pools and the upkeep."""
