"""A model's settings: typed, checked, and stored with its weights."""

from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from nextstop.core.arrays import Array
from nextstop.core.errors import RequestError


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)
    presets: ClassVar[dict[str, dict[str, Any]]] = {}  # named sets of changes

    def changed(self, changes: dict[str, Any]) -> Self:
        """Values may be text, as typed on a command line. A `preset` is applied first, so other changes override it."""
        if self.presets and "preset" in changes:
            changes = dict(changes)
            if (preset := changes.pop("preset")) not in list(self.presets):
                raise RequestError(f"This model has no preset {preset!r}. Choose {', '.join(self.presets)}.")
            changes = self.presets[preset] | changes
        try:
            return self.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            fault = error.errors()[0]
            name = fault["loc"][0]
            if name not in type(self).model_fields:
                known = ", ".join([*type(self).model_fields, *["preset"] * bool(self.presets)])
                raise RequestError(f"This model has no setting {name!r}. Its settings: {known}.") from None
            raise RequestError(f"The setting {name} cannot be {fault['input']!r}. {fault['msg']}.") from None

    def to_array(self) -> Array:
        return np.frombuffer(self.model_dump_json().encode(), np.uint8)

    @classmethod
    def from_array(cls, array: Array) -> Self:
        return cls.model_validate_json(array.tobytes())
