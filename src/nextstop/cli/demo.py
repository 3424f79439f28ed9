"""`nextstop demo`."""

import shlex
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from nextstop.cli.arguments import Json
from nextstop.cli.output import print_json, print_suggestions, print_text, showing_progress
from nextstop.cli.plan import print_plan
from nextstop.core.suggestion import Suggestion
from nextstop.experiments.demo import MAP, NOTICE, label_as_simulated, simulated_visits
from nextstop.guide import Guide
from nextstop.importing.osm import read_osm

_MORNING, _EVENING = datetime(2027, 6, 5, 11), datetime(2027, 6, 5, 19)
_STATION, _MARKET_SQUARE = "Helsingin päärautatieasema", "Kauppatori"
_CATHEDRAL = "Helsingin tuomiokirkko"


def run(*, keep: Path | None = None, json: Json = False) -> None:
    """Try it on central Helsinki, with simulated visitors.

    Args:
        keep: Keep the guide in this folder, with its streets, to ask it your own questions.
    """
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        with showing_progress() as progress:
            places = read_osm(MAP)
            guide = Guide.create(keep or Path(scratch) / "helsinki", MAP if keep else places, progress=progress)
            label_as_simulated(guide.path)
            guide.add(visits=simulated_visits(places), progress=progress)
            guide.train(encoder="none", progress=progress)
            progress("Planning a day", 0.0)
            plan = guide.plan(_STATION, _MORNING.date(), from_="10:00", until="15:00")
        info, answers = guide.info(), _answers(guide)
    if json:
        scenes = [{"question": asked, "suggestions": list(map(asdict, got))} for asked, got in answers.items()]
        print_json({"notice": NOTICE, "answers": scenes, "plan": plan.to_dict()})
        return
    print_text(
        "Central Helsinki: {places:,} places, {visits:,} visits by {users:,} simulated visitors.".format_map(info)
    )
    for question, suggestions in answers.items():
        print_text(f"\n{question}\n")
        print_suggestions(suggestions, as_json=False)
    print_text("\nFive hours from the railway station and back, with lunch:\n")
    print_plan(plan)
    print_text(f"\n{NOTICE}")
    if keep:
        print_text(f"Ask your own: nextstop next {shlex.quote(str(keep))} --visited Ateneum --at any")
    else:
        print_text("To ask your own questions, keep the guide: nextstop demo --keep helsinki")


def _answers(guide: Guide) -> dict[str, list[Suggestion]]:
    return {
        "Saturday at 11:00, leaving the cathedral. Where next?": guide.recommend(
            visited=[_CATHEDRAL], at=_MORNING, k=5
        ),
        "At 19:00, after the Kiasma and Ateneum art museums. Where to eat?": guide.recommend(
            visited=["Kiasma", "Ateneum"], at=_EVENING, categories=["Restaurant"], k=3
        ),
        "A walk of six stops from the railway station to the Market Square:": guide.route(_STATION, _MARKET_SQUARE, 6),
    }
