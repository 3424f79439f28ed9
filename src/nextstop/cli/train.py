"""`nextstop train`."""

from pathlib import Path
from typing import Any

from nextstop.cli.arguments import Cluster, DatabaseUrl, Device, Json
from nextstop.cli.output import print_json, print_models, print_table, print_text, showing_progress
from nextstop.guide import Guide


def run(
    guides: list[Path],
    /,
    *,
    model: list[str] | None = None,
    activate: bool = False,
    seed: list[int] | None = None,
    signal: list[str] | None = None,
    device: Device = "cpu",
    encoder: str | None = None,
    cluster: Cluster = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Fit the default models and make them active, or fit some by name.

    Args:
        guides: The folder of each guide.
        model: A model's name, or your own as package:Class. Repeat it for several.
            Settings may follow, as in trace,gamma=0,window=5.
        activate: Make the named model active although its job already has one. Of several, the first.
        seed: The same seed gives the same model. Repeat it for a model each.
        signal: One of your own columns of the places, for the default ranker to learn from. Repeat it for several.
            Later trainings keep them; --signal "" drops them.
        encoder: auto, static, multilingual, minilm, none, a Hugging Face name or a folder. The guide keeps it.
    """
    opened = [Guide.open(guide, database) for guide in guides]
    options: dict[str, Any] = {"activate": activate, "device": device, "encoder": encoder, "cluster": cluster}
    with showing_progress() as progress:
        trained = Guide.train_all(opened, model, seed=seed or 0, signals=signal, progress=progress, **options)
    if json:
        print_json(
            [{"guide": str(guide)} | each for guide, models in zip(guides, trained, strict=True) for each in models]
        )
        return
    for guide, models in zip(guides, trained, strict=True):
        if len(guides) > 1:
            print_text(f"\n{guide}")
        _print_trained(guide, models)


def _print_trained(guide: Path, trained: list[dict[str, Any]]) -> None:
    print_models(trained)
    for each in trained:
        if each["job"] == "ranker" and each["validation"]:
            _print_check(each["validation"])
        if not each["active"]:
            print_text(f"\nModel {each['id']} is not active. To use it: nextstop activate {guide} {each['id']}")


def _print_check(validation: dict[str, Any]) -> None:
    names = list(dict.fromkeys(name for task in validation.values() for name in task["ndcg@10"]))
    rows = [
        [name, task["served_by"], task["cases"], *(task["ndcg@10"].get(contender) for contender in names)]
        for name, task in validation.items()
    ]
    print_text("\nNDCG@10 on the latest visits, which were held back:")
    print_table(["task", "served by", "cases", *names], rows)
    for name, task in validation.items():
        for column, learned in task.get("signals", {}).items():
            print_text(f"{column}, for {name}: {'learned' if learned else 'not used, since no effect is clear yet'}")
