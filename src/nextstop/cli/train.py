"""`nextstop train`."""

from pathlib import Path
from typing import Any, Literal

from nextstop.cli.arguments import Json
from nextstop.cli.info import print_models
from nextstop.cli.output import print_json, print_table, print_text, showing_progress
from nextstop.guide import Guide


def run(
    guide: Path,
    /,
    *,
    model: str | None = None,
    activate: bool = False,
    seed: int = 0,
    device: Literal["cpu", "cuda"] = "cpu",
    encoder: str | None = None,
    json: Json = False,
) -> None:
    """Fit the default models and make them active, or fit one by name.

    Args:
        guide: The guide's folder.
        model: A model's name, or your own as package:Class. Settings may follow, as in trace,gamma=0,window=5.
        activate: Make the named model active although its job already has one.
        seed: The same seed gives the same model.
        device: Where networks are fitted.
        encoder: auto, static, multilingual, minilm, none, a Hugging Face name or a folder. The guide keeps it.
    """
    opened = Guide.open(guide)
    with showing_progress() as progress:
        trained = opened.train(model, seed=seed, activate=activate, device=device, encoder=encoder, progress=progress)
    if json:
        print_json(trained)
        return
    print_models(trained)
    for each in trained:
        if each["job"] == "ranker" and each["validation"]:
            _print_check(each["validation"])
        if not each["active"]:
            print_text(f"\nIt is not active. To use it: nextstop activate {guide} {each['id']}")


def _print_check(validation: dict[str, Any]) -> None:
    names = list(dict.fromkeys(name for task in validation.values() for name in task["ndcg@10"]))
    rows = [
        [name, task["served_by"], task["cases"], *(task["ndcg@10"].get(contender) for contender in names)]
        for name, task in validation.items()
    ]
    print_text("\nNDCG@10 on the latest visits, which were held back:")
    print_table(["task", "served by", "cases", *names], rows)
