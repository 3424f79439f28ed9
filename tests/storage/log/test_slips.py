"""Slips that would otherwise pass, and do something that was not meant."""

from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tables import guide_of, ids, street, walks

from nextstop import RequestError
from nextstop.core.feedback import check_spelling
from nextstop.importing import cells


@pytest.mark.parametrize("typed", ["Jose\u0301", "José ", "\ufeffJosé"])
def test_an_id_that_the_import_respelled_is_not_taken_for_a_stranger(tmp_path, typed):
    guide = guide_of(tmp_path, street(), walks("ab").with_columns(user_id=pl.lit(typed)))
    for ask in (guide.forget, guide.history, guide.recommend, lambda user: guide.record(user, "c")):
        with pytest.raises(RequestError, match="as an import stores ids"):
            ask(typed)
    assert guide.forget("José") == {"stored_visits": 2, "events": 0}


@given(st.lists(st.text("ae é\u0301\t\r\n\x1b\u00a0\u2003\u200b\u212b\ufeff金", min_size=1, max_size=3), min_size=20))
def test_an_import_keeps_every_id_that_feedback_accepts(typed):
    accepted = ["é a"]
    for each in typed:
        with suppress(RequestError):
            check_spelling(each, "user")
            accepted.append(each)
    assert cells.text(pl.Series(accepted).str.strip_chars()).to_list() == accepted


def test_every_visitor_that_an_import_stores_can_be_asked_for(tmp_path):
    """Or they could not be erased, and one of them would stop the lists for everyone."""
    odd = "\t\x1b\x1c\x1f\x85\u00a0\u0301\u2003\u200b\u212b\ufeff "
    typed = [f"{a}{b}x{b}{a}" for a in odd for b in odd]
    guide = guide_of(tmp_path, street(), walks(*"a" * len(typed)).with_columns(user_id=pl.Series(typed)))
    assert all(map(guide.knows, guide.loaded_version().snapshot.users))


def test_a_change_to_a_place_by_its_name_adds_no_twin(tmp_path):
    guide = guide_of(tmp_path, street("ab"))
    with pytest.raises(RequestError, match="Give its id: 'a'"):
        guide.update_place("Place A", closed=True)
    assert (guide.info()["places"], ids(guide.recommend())) == (2, ["a", "b"])


def test_a_thumb_up_is_not_one_star(tmp_path):
    with pytest.raises(RequestError, match="from 1 to 5, not True"):
        guide_of(tmp_path, street()).record("ann", "a", rating=True)
