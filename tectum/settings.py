"""The base of every rig, scene, protocol and configuration."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from tectum.errors import TectumError, unknown

_IN_A_FILES_TERMS = {  # in place of pydantic's words for Python's types
    "missing": "a value is required here",
    "model_type": "this should be one table, as under [name]",
    "tuple_type": "this should be a list, as in [a, b], or tables that are each under [[name]]",
}


def lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


AnyCase = BeforeValidator(lowered)


class Settings(BaseModel):
    """Frozen, finite values under known keys, in any letter case."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        folded = {str(key).lower(): value for key, value in values.items()}
        if len(folded) < len(values):
            raise TectumError("a key is given twice, in different letter cases")
        for key in folded:
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return folded

    @classmethod
    def checked(cls, values: Any, source: object, context: Mapping[str, Any] | None = None) -> Self:
        """Validate, or raise one message that names the source and the key at fault."""
        try:
            return cls.model_validate(values, context=context)
        except ValidationError as error:
            raise TectumError(f"{source}: {first_fault(error)}") from None

    def changed(self, changes: Mapping[str, Any], source: object = "settings") -> Self:
        """A copy with some values replaced. Keys are nested or dotted: `{"camera.tilt_deg": 5}`."""
        return self.checked(merged(self.model_dump(), changes), source)


def first_fault(error: ValidationError) -> str:
    """The key at fault and what is wrong with it, in the terms of a file."""
    first = error.errors()[0]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
    message = _IN_A_FILES_TERMS.get(first["type"], first["msg"].removeprefix("Value error, "))
    if isinstance(first["input"], str | int | float) and first["type"] != "value_error":
        message += f", not {first['input']!r:.60}"
    return ": ".join(filter(None, [key.lstrip("."), message]))


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Nested tables with the changes laid over the base."""
    result = dict(base)
    for dotted, value in changes.items():
        key, _, rest = dotted.lower().partition(".")
        if rest:
            value = {rest: value}
        if isinstance(value, Mapping):
            below = result.get(key)
            value = merged(below if isinstance(below, Mapping) else {}, value)
        result[key] = value
    return result
