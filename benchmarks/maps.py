"""Time reading a map, its tiles, and travel-time matrices beside SciPy's Dijkstra on the same streets.

Times are in processor seconds.

python benchmarks/maps.py FILE.osm.pbf      a real map
python benchmarks/maps.py --blocks 300      a generated city of 300 by 300 blocks of 90 m
"""

import argparse
import gzip
import tempfile
import time
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

import numpy as np
import orjson
import osmium
from scipy.sparse.csgraph import dijkstra

from nextstop.geo.basemap.tiles import DEEPEST, Tile, projected
from nextstop.geo.streets.network import MODES
from nextstop.geo.travel import travel_times
from nextstop.importing.osm.basemap import read_basemap
from nextstop.importing.osm.streets import read_streets

PLACES = 300
DIJKSTRA_SOURCES = 10


def write_city(path: Path, blocks: int) -> None:
    """A crooked grid with a bend in each block, a main road in every ten, gaps and one-way streets."""
    rng = np.random.default_rng(0)
    side = 2 * blocks + 1
    number = np.arange(side * side).reshape(side, side) + 1
    with osmium.SimpleWriter(path) as writer:
        for (row, column), node in np.ndenumerate(number):
            north, east = 0.0004 * (np.array([row, column]) + rng.normal(0, 0.2, 2))
            writer.add_node(osmium.osm.mutable.Node(id=int(node), location=(east, north)))
        lines = [(line, at % 10 == 0) for grid in (number, number.T) for at, line in enumerate(grid[::2])]
        pieces = [(line[at : at + 3], main) for line, main in lines for at in range(0, side - 1, 2)]
        for way, (nodes, main) in enumerate(pieces, 1):
            if main or rng.random() > 0.2:
                one_way = "yes" if not main and rng.random() < 0.2 else "no"
                tags = {"highway": "primary" if main else "residential", "oneway": one_way}
                writer.add_way(osmium.osm.mutable.Way(id=way, nodes=nodes.tolist(), tags=tags))


def measure(path: Path) -> None:
    start = time.process_time()
    streets = read_streets(path)
    megabytes = sum(array.nbytes for array in streets.bundle.values()) / 1e6
    print(f"{len(streets.lat):,} nodes read and prepared in {time.process_time() - start:.1f} s; {megabytes:.0f} MB")
    print(f"Peak memory so far: {getrusage(RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")
    nodes = np.random.default_rng(0).choice(len(streets.lat), PLACES)
    lat, lon = streets.lat[nodes], streets.lon[nodes]
    travel_times(lat[:2], lon[:2], "walk", streets)  # loads the compiled kernels
    for mode in MODES:
        start = time.process_time()
        travel_times(lat, lon, mode, streets)
        print(f"{PLACES} by {PLACES} places, {mode}: {time.process_time() - start:.3f} s")
    near = np.argsort(np.hypot(streets.lat - streets.lat.mean(), streets.lon - streets.lon.mean()))[: 20 * PLACES : 20]
    start = time.process_time()
    travel_times(streets.lat[near], streets.lon[near], "walk", streets)
    print(f"{PLACES} by {PLACES} places in the centre, walk: {time.process_time() - start:.3f} s")
    graph, start = streets.networks["walk"].paths.graph(), time.process_time()
    dijkstra(graph, indices=nodes[:DIJKSTRA_SOURCES])
    seconds = (time.process_time() - start) * PLACES / DIJKSTRA_SOURCES
    print(f"SciPy's Dijkstra, walk, scaled from {DIJKSTRA_SOURCES} places: {seconds:.2f} s")
    measure_scenery(path, projected(lat[:20], lon[:20]))


def measure_scenery(path: Path, points: np.ndarray) -> None:
    start = time.process_time()
    scenery = read_basemap(path)
    megabytes = sum(array.nbytes for array in scenery.bundle.values()) / 1e6
    print(f"Scenery read in {time.process_time() - start:.1f} s; {megabytes:.0f} MB")
    tiles = {Tile(zoom, *at) for zoom in range(8, DEEPEST + 1) for at in (points * 2**zoom).astype(int).tolist()}
    costs = []
    for tile in tiles:
        start = time.process_time()
        size = len(gzip.compress(orjson.dumps(scenery.tile(tile)), 4))
        costs.append((1000 * (time.process_time() - start), size / 1000))
    for name, (millis, kilobytes) in {"median": np.median(costs, axis=0), "worst": np.max(costs, axis=0)}.items():
        print(f"The {name} of {len(tiles)} tiles: {millis:.1f} ms, {kilobytes:.0f} kB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("map", type=Path, nargs="?")
    parser.add_argument("--blocks", type=int, default=300)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = args.map or Path(folder) / "city.osm.pbf"
        if not args.map:
            write_city(path, args.blocks)
        write_city(warm_up := Path(folder) / "village.osm.pbf", 3)
        read_streets(warm_up)  # loads the compiled kernels
        measure(path)


if __name__ == "__main__":
    main()
