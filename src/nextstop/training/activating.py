"""Choosing among the models that a guide keeps."""

from pathlib import Path

from nextstop.core.errors import RequestError
from nextstop.storage.writer import writing


def activate(guide: Path, choice: int | str) -> None:
    """Make stored models active: one by its id, or for each job the latest of a name."""
    with writing(guide) as draft:
        models = draft.manifest.models
        chosen = {model.job: model for model in models if str(choice) in (str(model.id), model.name)}
        if not chosen:
            known = ", ".join(f"{model.id} ({model.name})" for model in models) or "none yet; train one"
            raise RequestError(f"This guide has no model {choice!r}. Its models: {known}.")
        for job, entry in chosen.items():
            if entry.encoder not in (None, draft.manifest.encoder.get("fingerprint")):
                raise RequestError(f"Model {entry.id} was fitted with another text encoder. Train {entry.name} again.")
            draft.manifest.active[job] = entry.id
