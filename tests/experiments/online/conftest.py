import pytest
from support.traffic import Traffic

import nextstop


@pytest.fixture
def guide(copy, database):
    opened = nextstop.Guide.open(copy.path, database)
    opened.live.automatic, opened.live.exploration = False, 0
    yield opened
    opened.close()


@pytest.fixture
def traffic(guide):
    return Traffic(guide.log)
