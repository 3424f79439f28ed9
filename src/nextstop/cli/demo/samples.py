"""The demo's sample questions and their answers."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from nextstop.cli.output import print_json, print_suggestions, print_text
from nextstop.cli.plan_table import print_plan
from nextstop.experiments.simulation.demo import NOTICE
from nextstop.guide import Guide

_MORNING, _EVENING = datetime(2027, 6, 5, 11), datetime(2027, 6, 5, 19)
_STATION, _CATHEDRAL, _MARKET_SQUARE = "Helsingin päärautatieasema", "Helsingin tuomiokirkko", "Kauppatori"


def print_samples(folder: Path, as_json: bool) -> None:
    guide = Guide.open(folder)
    answers = {
        "Saturday at 11:00, leaving the cathedral. Where next?": guide.recommend(
            visited=[_CATHEDRAL], at=_MORNING, k=5
        ),
        "At 19:00, after the Kiasma and Ateneum art museums. Where to eat?": guide.recommend(
            visited=["Kiasma", "Ateneum"], at=_EVENING, categories=["Restaurant"], k=3
        ),
        "A walk of six stops from the railway station to the Market Square:": guide.route(_STATION, _MARKET_SQUARE, 6),
    }
    plan = guide.plan(_STATION, _MORNING.date(), from_="10:00", until="15:00")
    guide.close()
    if as_json:
        scenes = [{"question": asked, "suggestions": list(map(asdict, got))} for asked, got in answers.items()]
        print_json({"notice": NOTICE, "answers": scenes, "plan": plan.to_dict()})
        return
    for question, suggestions in answers.items():
        print_text(f"\n{question}\n")
        print_suggestions(suggestions, as_json=False)
    print_text("\nFive hours from the railway station and back, with lunch:\n")
    print_plan(plan)
