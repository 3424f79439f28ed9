"""Edits of places, as jobs for the processes beside a worker."""

from dataclasses import asdict
from typing import Any

from nextstop.guide import Guide


def edit(guide: Guide, operation: str, *arguments: Any) -> Any:
    return getattr(guide.editor, operation)(*arguments)


def edit_fields(guide: Guide, operation: str, subject: str, fields: dict[str, Any]) -> Any:
    return getattr(guide.editor, operation)(subject, **fields)


def put_place(guide: Guide, place_id: str, fields: dict[str, Any], is_sent_back: bool) -> object:
    """Of a place that is sent back whole, only what differs is an edit: the rest still follows its sources."""
    if is_sent_back and guide.loaded_version().snapshot.places.ids.find(place_id) is not None:
        now = asdict(guide.place(place_id))
        extra = {key: value for key, value in fields.pop("extra", {}).items() if now["extra"].get(key) != value}
        moved = ("lat", "lon") if any(fields.get(name, now[name]) != now[name] for name in ("lat", "lon")) else ()
        fields = {name: value for name, value in fields.items() if name in moved or now.get(name) != value}
        fields["extra"] = extra
    guide.editor.put(place_id, fields)
    return guide.place(place_id)
