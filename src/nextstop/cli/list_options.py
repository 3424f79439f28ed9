"""The fields of `ListRequest` as a command's options."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from typing import Annotated, Any, TypeAlias

from cyclopts import Parameter

from nextstop.cli.arguments import Id, Position, Several
from nextstop.ranking.list_request import ListRequest

Command: TypeAlias = Callable[..., None]
_AS_TYPED = {"user": Id, "near": Position, "at": str}


def with_list_options(*names: str) -> Callable[[Command], Command]:
    """Spell out a command's `**options`, after its arguments and before its own options: those named, or all."""

    def decorate(command: Command) -> Command:
        own = inspect.signature(command)
        arguments = [each for each in own.parameters.values() if each.kind == each.POSITIONAL_ONLY]
        others = [each for each in own.parameters.values() if each.kind == each.KEYWORD_ONLY]
        parameters = [
            *arguments,
            *(_option(each) for each in fields(ListRequest) if each.name in names or not names),
            *others,
        ]
        vars(command)["__signature__"] = own.replace(parameters=parameters)
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate


def _option(asked: Field[Any]) -> inspect.Parameter:
    help, repeat = asked.metadata["help"], asked.metadata["repeat"]
    typed = Several if repeat else _AS_TYPED.get(asked.name, asked.type)
    shown = Parameter(name=asked.metadata["flag"] or None, help=f"{help} Repeat it {repeat}." if repeat else help)
    return inspect.Parameter(
        asked.name, inspect.Parameter.KEYWORD_ONLY, default=asked.default, annotation=Annotated[typed, shown]
    )
