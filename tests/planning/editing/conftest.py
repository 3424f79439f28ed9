import pytest

KINDS = ["Museum", "Church", "Park", "Monument", "Restaurant"]


@pytest.fixture
def city(make, hasty):
    """Ann has a saved plan for the 4th and 5th of June 2031, with P0 as a must-see."""
    places = [(f"P{n}", KINDS[n % 5], (n * 7 % 11 - 5) / 8, (n * 5 % 13 - 6) / 8) for n in range(60)]
    others = [
        ("Flat", "Home (private)", 0.31, 0.17),
        ("Night Show", "Museum", 0.2, 0.2, {"opening_hours": "20:00-23:00"}),
    ]
    guide = make(*places, *others)
    guide.plan("hotel", "2031-06-04", 2, must=["P0"], user="ann", save=True)
    return guide
