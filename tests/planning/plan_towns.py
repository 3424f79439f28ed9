"""The checker's towns as guides, and its requests put to them."""

import polars as pl
from planning.plan_checker import faults, generate_request, replanned

import nextstop


def guide_of(town, folder):
    places = pl.DataFrame(town.rows(), infer_schema_length=None)
    region = pl.lit("NY" if town.name == "new-york" else None, pl.String)  # or other states' holidays are in doubt
    guide = nextstop.Guide.create(folder / town.name, places.with_columns(region=region))
    if town.has_streets:
        (streets := folder / f"{town.name}.osm").write_text(town.map_xml())
        guide.add(streets)
    return guide


def checked_plan(town, guide, seed, **options):
    """A generated request, its plan and that plan's faults. Every fifth is planned again from the middle."""
    request = generate_request(town, seed)
    plan = guide.plan(**request, **options).to_dict()
    if not (found := faults(town, request, plan)) and seed % 5 == 4:
        request = replanned(town, request, plan, seed)
        plan = guide.plan(**request, **options).to_dict()
        found = faults(town, request, plan)
    return request, plan, found
