"""The one file that says what a guide consists of. Replacing it is the only way that a guide changes."""

import json
import os
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from nextstop.core.errors import GuideError

FORMAT = 2
MANIFEST = "manifest.json"
PARTS = "parts"
UPLOADS = "uploads"  # among the parts, while they wait to be imported
KEY_FILE = "api-key"  # the operator's, which a copy leaves out
PUBLISHED = f"{PARTS}/published"  # tells a lost manifest from a first import that was cut short


def file_version(file: str) -> object:
    """Changes whenever the file is replaced; None while it cannot be seen."""
    try:
        status = os.stat(file)  # noqa: PTH116 - on every request, and pathlib takes twice as long
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


@dataclass(frozen=True)
class StoredModel:
    id: int
    name: str
    job: str
    seed: int
    trained: str  # ISO 8601
    visits: int
    part: str
    validation: dict[str, Any] = field(default_factory=dict)
    encoder: str | None = None  # the fingerprint of the encoder whose vectors it was fitted on
    folded: int = 0  # the manifest's, when it was fitted
    users: int | None = None  # rows of the users table by then; later visitors cannot be in it
    cleared: int = 0  # it is known to hold nothing of those who were erased up to this tombstone


@dataclass
class Manifest:
    format: int = FORMAT
    revision: int = 0
    identity: str = ""  # random, and kept by copies; it names the guide's log on a database server
    log: str | None = None  # "sqlite" or "postgresql", once there is an event log
    folded: int = 0  # the log's newest id that the tables have taken up
    held: dict[str, int] = field(default_factory=dict)  # see `folded_for`
    erased: int = 0  # the id of the newest tombstone that took a visitor out of the tables
    finished: int = 0  # the id of the newest tombstone of which nothing is left, in the models or in the log
    lacking: list[str] = field(default_factory=list)  # ids of places not in the tables, whose events wait for them
    public_columns: list[str] = field(default_factory=list)  # of `extra`, beside the traveller's own fields
    rules: list[dict[str, Any]] = field(default_factory=list)  # the operator's, as the log has them
    timezone: str | None = None
    notice: str | None = None  # to be shown with every answer, as when the visitors are simulated
    summary: dict[str, Any] = field(default_factory=dict)  # counts and dates, for `info`
    parts: dict[str, str] = field(default_factory=dict)  # a kind, such as "tables", to its folder under PARTS
    versions: dict[str, str] = field(default_factory=dict)  # of the parts that follow from the tables, by kind
    models: list[StoredModel] = field(default_factory=list)
    dropped: list[dict[str, Any]] = field(default_factory=list)  # the latest models to be deleted, and why
    active: dict[str, int] = field(default_factory=dict)  # a job to a model's id
    encoder: dict[str, Any] = field(default_factory=dict)  # its name and fingerprint; empty until text is first needed
    sizes: dict[str, int] = field(default_factory=dict)  # of every file under PARTS, to notice a broken copy
    checksums: dict[str, int] = field(default_factory=dict)  # of the same files

    def __post_init__(self) -> None:
        if not re.fullmatch("[0-9a-f]{0,32}", self.identity):
            raise ValueError("its identity is not one")

    @classmethod
    def read(cls, guide: Path) -> Self:
        file = guide / MANIFEST
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT:
                raise GuideError(
                    f"{guide} is in format {stored['format']}, and this nextstop reads up to format {FORMAT}. "
                    "Upgrade nextstop."
                )
            return cls(**stored | {"models": [StoredModel(**model) for model in stored["models"]]})
        except (FileNotFoundError, NotADirectoryError):
            if (guide / PUBLISHED).exists():
                raise GuideError(f"The guide at {guide} has lost its {MANIFEST}. Restore it from a copy.") from None
            raise GuideError(
                f"There is no guide at {guide}. Make one with `nextstop import {guide} --places FILE`."
            ) from None
        except OSError as error:
            raise GuideError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise GuideError(f"{file} is damaged, or is not a guide's ({error!r}). Restore it from a copy.") from error

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1)

    def info(self) -> dict[str, Any]:
        """What users are told."""
        models = [
            asdict(model) | {"active": model.id in self.active.values(), "usable": self.can_use(model)}
            for model in self.models
        ]
        for model in models:
            del model["part"], model["encoder"], model["folded"], model["users"], model["cleared"]
        settings = {
            "timezone": self.timezone,
            "encoder": self.encoder.get("name"),
            "notice": self.notice,
            "format": self.format,
        }
        return self.summary | settings | {"models": models, "dropped": self.dropped}

    def folded_for(self, anonymous: bool) -> int:
        """The id after which such visitors' events wait in the log. They lag behind `folded` until they are a group."""
        return min(self.folded, self.held.get("anonymous" if anonymous else "named", self.folded))

    def active_model(self, job: str) -> StoredModel | None:
        return next((model for model in self.models if model.id == self.active.get(job)), None)

    def can_use(self, model: StoredModel) -> bool:
        """Not if it was fitted with another text encoder."""
        return model.encoder in (None, self.encoder.get("fingerprint"))

    def jobs_on_other_encoders(self, fingerprint: str | None) -> list[str]:
        active = (model for model in self.models if model.id in self.active.values())
        return [model.job for model in active if model.encoder not in (None, fingerprint)]

    def holding_erased(self) -> list[StoredModel]:
        """Models that may hold something of a visitor who has been erased from the tables."""
        return [model for model in self.models if max(model.folded, model.cleared) < self.erased]

    def note_erasures(self, tombstones: dict[int, int]) -> None:
        """By the row of each visitor who has just left the tables."""
        if tombstones:
            holding, self.erased = self.holding_erased(), max(self.erased, *tombstones.values())
            for at, model in enumerate(self.models):
                if model not in holding and model.users is not None and model.users <= min(tombstones):
                    self.models[at] = replace(model, cleared=self.erased)

    def next_model_id(self) -> int:
        return 1 + max([0, *(model.id for model in self.models), *(note["id"] for note in self.dropped)])

    def folders(self) -> set[str]:
        return {*self.parts.values(), *(model.part for model in self.models)}


def dropped_in_words(note: dict[str, Any]) -> str:
    ended = f" That ended experiment {note['stopped_experiment']}." if note["stopped_experiment"] else ""
    return f"Model {note['id']} ({note['name']}) was deleted: {note['why']}.{ended}"
