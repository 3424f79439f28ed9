"""Models by name. A model's module is imported only when it is asked for."""

import pkgutil
from copy import deepcopy
from inspect import isabstract
from typing import TypeAlias

from nextstop.core.errors import RequestError
from nextstop.models.base import Model

ModelChoice: TypeAlias = str | Model | type[Model]

# By job. Each job's "default" is what `train` fits when no model is named.
BUILT_IN = {
    "ranker": {
        "default": "rankers.default.ranker:DefaultRanker",
        "blend": "rankers.blend:Blend",
        "popular": "rankers.rules:Popular",
        "nearest": "rankers.rules:Nearest",
        "markov": "rankers.rules:Markov",
        "habit": "rankers.rules:Habit",
        "trace": "trace.ranker:Trace",
        "trace-no-attention": "trace.ranker:TraceWithoutAttention",
        "trace-no-location": "trace.ranker:TraceWithoutLocation",
        "fm": "rankers.sequence.baselines:Fm",
        "lr": "rankers.sequence.baselines:Lr",
        "ncf": "rankers.sequence.baselines:Ncf",
        "rnn": "rankers.sequence.baselines:Rnn",
        "dqn": "rankers.sequence.dqn:Dqn",
    },
    "rater": {
        "default": "raters.default:DefaultRater",
        "means": "raters.default:MeansRater",
        "bst": "raters.bst:Bst",
        "mf": "raters.factors:Mf",
        "svd": "raters.factors:Svd",
        "svdpp": "raters.factors:SvdPlusPlus",
        "nmf": "raters.factors:Nmf",
        "deepconn": "raters.deepconn:DeepConn",
        "bipartite": "raters.bipartite:Bipartite",
    },
    "router": {
        "default": "trips.routers:TripRouter",
        "popular": "trips.routers:PopularRouter",
        "nearest": "trips.routers:NearestRouter",
    },
}


def make_model(choice: ModelChoice, job: str | None = None) -> tuple[str, Model]:
    """A model that is free to be fitted, and the name under which it can be made again.

    Settings may follow a name, as in "trace,gamma=0,window=5".
    """
    if isinstance(choice, str) and "," in choice:
        name, *settings = (part.strip() for part in choice.split(","))
        if not all("=" in setting for setting in settings):
            raise RequestError(f"Cannot read {choice!r}. Name one model, then its settings, as in trace,gamma=0.")
        changes = {key.strip(): value.strip() for key, _, value in (each.partition("=") for each in settings)}
        return choice, make_model(name, job)[1].with_settings(**changes)
    found = _find(choice, job) if isinstance(choice, str) else choice
    kind = found if isinstance(found, type) else type(found)
    if not issubclass(kind, Model) or isabstract(kind) or not hasattr(kind, "job"):
        raise RequestError(f"{choice!r} is not a model. Subclass `nextstop.Ranker` and give it a `score` method.")
    name = choice if isinstance(choice, str) else f"{kind.__module__}:{kind.__qualname__}"
    if job and kind.job != job:
        raise RequestError(f"{name} is a {kind.job}, and a {job} is needed here: {', '.join(BUILT_IN[job])}.")
    return name, deepcopy(found) if isinstance(found, Model) else kind()


def _find(name: str, job: str | None) -> object:
    for models in sorted(BUILT_IN.values(), key=lambda models: models is not BUILT_IN.get(job or "")):
        if name in models:
            return pkgutil.resolve_name(f"nextstop.models.{models[name]}")
    if ":" not in name:
        names = dict.fromkeys(known for each, models in BUILT_IN.items() if job in (None, each) for known in models)
        raise RequestError(f"There is no model {name!r}. Choose {', '.join(names)}, or your own as package:Class.")
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise RequestError(f"Cannot load {name}: {error}. Install its package, or put it on PYTHONPATH.") from error
