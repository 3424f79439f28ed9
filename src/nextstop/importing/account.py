"""What an import understood and did. Importable without Polars."""

from dataclasses import dataclass


@dataclass
class ImportAccount:
    places: int = 0
    visits: int = 0
    users: int = 0
    timezone: str | None = None
