"""The kinds of value in scene and protocol files, as people type them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, ValidationInfo

from tectum.envs.decor.shapes import OUTLINES, SOLIDS
from tectum.envs.decor.toys import TOYS
from tectum.envs.voices import VOICES
from tectum.errors import TectumError, unknown
from tectum.settings import AnyCase, lowered

MAX_DURATION_S, MAX_ROOM_M = 4 * 3600, 30
LOWEST_HEAD_M = 0.5
COLOURS = {
    "red": (220, 30, 30),
    "orange": (240, 130, 20),
    "yellow": (235, 215, 25),
    "green": (30, 180, 50),
    "blue": (30, 70, 225),
    "purple": (150, 40, 200),
    "brown": (120, 80, 50),
    "white": (240, 240, 240),
    "grey": (128, 128, 128),
    "gray": (128, 128, 128),
    "black": (20, 20, 20),
}


def _colour(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    name = lowered(value)
    if re.fullmatch("#[0-9a-f]{6}", name):
        return tuple(bytes.fromhex(name[1:]))
    if name not in COLOURS:
        raise unknown("colour", value, [*COLOURS, "#rrggbb"])
    return COLOURS[name]


def _file(path: Path, info: ValidationInfo) -> Path:
    """Relative to the scene file, with either kind of slash."""
    found = Path((info.context or {}).get("folder", ""), Path(str(path).replace("\\", "/")).expanduser())
    if not found.is_file():
        raise TectumError(f"there is no file {found}")
    return found.resolve()


def shipped_or_file(kind: str, shipped: Sequence[str]) -> BeforeValidator:
    """Gives a shipped name, or the whole path of a sound file."""

    def find(given: Any, info: ValidationInfo) -> str:
        if (name := str(given).strip().lower()) in shipped:
            return name
        if not Path(name).suffix:
            raise unknown(kind, str(given), [*shipped, "a sound file"])
        return str(_file(Path(str(given)), info))

    return BeforeValidator(find)


def _upright_face(marks: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    left, right, mouth = marks
    if right[0] - left[0] < 0.01 or mouth[1] - max(left[1], right[1]) < 0.01:
        raise TectumError(
            "landmarks must be the eye on the picture's left, the other eye, and the mouth below"
        )
    return marks


def _shape(name: str) -> str:
    if name not in (choices := [*SOLIDS, *OUTLINES, *TOYS, "poster"]):
        raise unknown("shape", name, choices)
    return name


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise TectumError(f"the first number must not be above the second, as it is in {list(pair)}")
    return pair


def repeated(count: int) -> BeforeValidator:
    """One number stands for that many of it."""
    return BeforeValidator(lambda value: (value,) * count if isinstance(value, int | float | str) else value)


Range, Ordered = repeated(2), AfterValidator(_ordered)
Share = Annotated[float, Field(ge=0, le=1)]
_Spot = tuple[Share, Share]
_Byte = Annotated[int, Field(ge=0, le=255)]
_Metres = Annotated[float, Field(ge=-MAX_ROOM_M, le=MAX_ROOM_M)]
Side = Annotated[float, Field(ge=2, le=MAX_ROOM_M)]
Size = Annotated[float, Field(ge=0.001, le=MAX_ROOM_M)]
Height = Annotated[float, Field(ge=LOWEST_HEAD_M, le=MAX_ROOM_M)]
Distance = Annotated[float, Field(ge=0.3, le=MAX_ROOM_M / 2 - 1)]
Azimuth = Annotated[float, Field(ge=-180, le=180)]
Elevation = Annotated[float, Field(ge=-80, le=80)]
Seconds = Annotated[float, Field(ge=0, le=MAX_DURATION_S)]
Length = Annotated[float, Field(ge=0.2, le=600)]
Pause = Annotated[float, Field(ge=-5, le=MAX_DURATION_S)]
_Decibels = Annotated[float, Field(ge=-100, le=30)]
Level = Annotated[_Decibels | None, BeforeValidator(lambda value: None if lowered(value) == "off" else value)]
Point = tuple[_Metres, _Metres, _Metres]
Rgb = Annotated[tuple[_Byte, _Byte, _Byte], BeforeValidator(_colour)]
File = Annotated[Path, AfterValidator(_file)]
VoiceName = Annotated[str, shipped_or_file("voice", VOICES)]
Landmarks = Annotated[tuple[_Spot, _Spot, _Spot], AfterValidator(_upright_face)]
UpAxis = Annotated[Literal["y", "z"], AnyCase]
ShapeName = Annotated[str, AnyCase, AfterValidator(_shape)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1, max_length=60)]
OneOrMore = BeforeValidator(lambda given: [given] if isinstance(given, str | Path | int | float) else given)
