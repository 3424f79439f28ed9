"""The upkeep of several guides."""

from types import SimpleNamespace
from unittest.mock import Mock

from nextstop.service.upkeep import keep_up


def test_a_fault_holds_up_no_other_guide_and_quotes_nobody(caplog):
    broken, sound = (SimpleNamespace(live=Mock()) for _ in range(2))
    broken.live.upkeep.side_effect, complaints = KeyError("Aino Virtanen"), {}
    for _ in range(2):
        keep_up({"broken": broken, "sound": sound}, complaints)
    assert sound.live.upkeep.call_count == 2
    assert (caplog.text.count("KeyError"), "Aino" in caplog.text) == (1, False)
