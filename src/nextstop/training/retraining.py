"""When a served guide trains again by itself."""

from nextstop.storage.manifest import Manifest

_GROWTH, _FEWEST_NEW_VISITS = 1.25, 200


def has_outgrown_its_models(manifest: Manifest, tried: int = 0) -> bool:
    """Only while every active model is the latest default, so that no choice of the operator's is undone.

    `tried` is the number of visits at a training that failed.
    """
    latest = {model.job: model for model in manifest.models if model.name == "default"}
    if "ranker" not in manifest.active or manifest.active != {job: model.id for job, model in latest.items()}:
        return False
    seen = max(latest["ranker"].visits, tried)
    return manifest.summary["visits"] >= max(_GROWTH * seen, seen + _FEWEST_NEW_VISITS)
