"""`nextstop info`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json
from nextstop.cli.output import print_json, print_models, print_text
from nextstop.core.arguments import checked_path
from nextstop.maintenance.migrations.upgrading import upgrade
from nextstop.maintenance.summary import describe
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import dropped_in_words
from nextstop.storage.snapshot import sound_manifest

_DROPPED_SHOWN = 5


def run(guide: Path, /, *, database: DatabaseUrl = None, json: Json = False) -> None:
    """Show what a guide holds, and its models. Every file is checked for damage.

    Args:
        guide: The guide's folder.
    """
    path = checked_path(guide).absolute()
    log = EventLog(path, database)
    upgrade(path, log)
    sound_manifest(path)
    log.verify()
    info = describe(path, log)
    if json:
        print_json(info)
        return
    print_text("{places:,} places, {visits:,} visits by {users:,} visitors".format_map(info))
    if info["visits"]:
        print_text("{ratings:,} ratings and {reviews:,} reviews, from {first_day} to {last_day}".format_map(info))
    if info["events"] is None:
        print_text("The event log cannot be reached, so these counts lack the latest feedback.")
    elif info["log"]:
        print_text("Event log: {events:,} events, in {log}".format_map(info))
    for feed in info["transit"]:
        print_text("Timetable: {agency}, {lines:,} lines, {stops:,} stops, {first_day} to {last_day}".format_map(feed))
        if feed["warning"]:
            print_text(feed["warning"])
    if info["encoder"]:
        print_text(f"Text encoder: {info['encoder']}")
    print_text(f"Time zone: {info['timezone'] or 'not known, so UTC'}\n")
    if info["notice"]:
        print_text(f"{info['notice']}\n")
    for note in info["dropped"][-_DROPPED_SHOWN:]:
        print_text(f"{note['time'][:10]}: {dropped_in_words(note)}")
    if info["models"]:
        print_models(info["models"])
    else:
        print_text(f"Not trained, so it suggests by fixed rules. Train it with `nextstop train {guide}`.")
