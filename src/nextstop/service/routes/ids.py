"""Ids in addresses. `{name:id}` takes any text, whether its slashes are escaped or not."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Path
from starlette.convertors import PathConvertor, register_url_convertor

from nextstop.service.http.limits import LONGEST_ID

PathId = Annotated[str, Path(max_length=LONGEST_ID, description="Percent-encoded.")]


class _Id(PathConvertor):
    regex = ".+"

    def convert(self, value: str) -> str:
        return unquote(value)


register_url_convertor("id", _Id())
