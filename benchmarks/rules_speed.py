"""Processor time of a list with twenty rules and with none, in turns.

python benchmarks/rules_speed.py GUIDE    the guide does not change
"""

import argparse
import time
from pathlib import Path

import numpy as np

import nextstop
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.listing import Listing
from nextstop.ranking.rules import Rule

RULES, VISITORS, ROUNDS = 20, 300, 7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("guide", type=Path)
    loaded = nextstop.Guide.open(parser.parse_args().guide).loaded_version()
    places, users, random = loaded.snapshot.places, loaded.snapshot.users, np.random.default_rng(0)
    rules = []
    for number in range(RULES):  # each covers a hundredth of the places, and every second has two conditions
        ids = "|".join(places.ids[each] for each in random.choice(len(places), min(400, len(places) // 100)).tolist())
        where = [f"place_id={ids}", "kind!=lodging"][: 1 + number % 2]
        rules.append(Rule(f"rule {number}", ("leave_out", "promote", "demote")[number % 3], tuple(where)))
    sides = {"none": loaded.recommender, "twenty": loaded.recommender.with_rules(tuple(rules))}
    requests = [ListRequest(users[each], at=None) for each in random.choice(len(users), VISITORS).tolist()]
    seconds = {name: [] for name in sides}
    for _ in range(ROUNDS):
        for name, recommender in sides.items():
            began = time.process_time()
            for request in requests:
                Listing(recommender, loaded.context_of(request), request).suggestions()
            seconds[name].append((time.process_time() - began) / VISITORS)
    none, twenty = (1000 * np.median(each) for each in seconds.values())
    print(f"{none:.3f} ms with no rule, {twenty:.3f} ms with twenty: {twenty / none - 1:+.0%}")


if __name__ == "__main__":
    main()
