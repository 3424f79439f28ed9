"""A small guide with a map: a town north of a coast, cut in two by a park that only one street goes round."""

import polars as pl
from support.map_files import Sketch, point

import nextstop

ODD_NAMES = ["<img src=x>&amp;", "متحف", "金閣寺", "Café 🎉"]


def harbour_guide(folder):
    town = Sketch()
    town.way([(0, east) for east in range(-1200, 1201, 50)], {"natural": "coastline"})
    town.street(100, -400, 400, name="Quay <b>Street</b>")
    town.street(500, -400, 400, name="شارع الميناء")
    town.way([(north, 400) for north in range(100, 501, 10)], {"highway": "primary", "name": "East Road"})
    town.square(300, 0, 120, {"leisure": "park"})
    town.node(110, 0, {"tourism": "museum", "name": "Sea Museum"})
    guide = nextstop.Guide.create(folder / "harbour", town.save(folder, cut_to=(-1000, -1000, 1000, 1000)))
    spots = {name: (650, 200 * at - 300, "Museum", False) for at, name in enumerate(ODD_NAMES)}
    spots |= {"My Flat": (300, -300, "Home (private)", False), "Gone Bar": (300, 250, "Bar", True)}
    rows = [(name, name, *point(north, east), *rest) for name, (north, east, *rest) in spots.items()]
    guide.add(pl.DataFrame(rows, ["place_id", "name", "lat", "lon", "category", "closed"], orient="row"))
    return guide
