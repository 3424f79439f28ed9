"""The upkeep of several guides."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from nextstop.service.runtime import upkeep


def test_a_fault_holds_up_no_other_guide_and_quotes_nobody(caplog):
    broken, sound = (SimpleNamespace(live=Mock()) for _ in range(2))
    broken.live.upkeep.side_effect, complaints = KeyError("Aino Virtanen"), {}
    for _ in range(2):
        upkeep.keep_up({"broken": broken, "sound": sound}, complaints)
    assert sound.live.upkeep.call_count == 2
    assert (caplog.text.count("KeyError"), "Aino" in caplog.text) == (1, False)


def test_an_edit_on_another_replica_ends_a_rest(copy, monkeypatch):
    naps = []

    def nap(seconds):
        naps.append(seconds)
        assert len(naps) < 10
        if len(naps) == 3:
            copy.log.change_place("p1", {"closed": True})

    monkeypatch.setattr(upkeep, "sleep", nap)
    upkeep.rest([copy], 3600)
    assert len(naps) == 3


def test_told_to_stop_it_unwinds_only_to_give_a_lease_back(copy, monkeypatch):
    monkeypatch.setattr(upkeep, "leave", leave := Mock())
    with pytest.raises(SystemExit), copy.log.lease("learner", 300):
        upkeep.stop([copy])
    with copy.log.lease("learner", 300) as held:
        assert (held, leave.called) == (True, False)
    upkeep.stop([copy])
    assert leave.called
