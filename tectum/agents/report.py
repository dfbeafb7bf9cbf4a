"""What the agent tells its observers after each step."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tectum.arrays import Floats
from tectum.cognition.motor.primitives import Movement
from tectum.cognition.motor.states import kind_of
from tectum.cognition.percepts import Appraisal, Candidate, Candidates, Focus, Maps, identified
from tectum.cognition.sc.sheet import COLUMNS, ROWS


class Target(NamedTuple):
    """Radians and metres in the body frame, whose origin is the neck."""

    azimuth: float
    elevation: float
    distance: float


@dataclass(frozen=True, slots=True)
class Report:
    """What the agent made of one step. Nothing in it is written to again."""

    target: Target | None  # None while nothing draws the agent
    confidence: float  # 0 to 1: the integration map's peak
    speaking: bool  # someone is both seen and heard at the target
    candidates: tuple[Candidate, ...]
    values: Mapping[int, float]  # 0 to 1: the learned value of each candidate, by its identity
    maps: Maps
    categories: Floats  # the activation of each category
    relevance: float
    primitive: str  # the head's: "saccade", "pursue", "scan", "return", "look aside", "watch hand" or "rest"
    left_primitive: str = "rest"  # an arm's: "rest", "reach", or the primitive that weighs most in its blend
    right_primitive: str = "rest"
    situation: str = "nothing"  # the kind of thing that is attended
    face_finder: str = "innate"  # or "yunet", or a plug-in's name


def report_of(
    candidates: Candidates,
    focus: Focus | None,
    maps: Maps,
    appraisal: Appraisal,
    movements: Mapping[str, Movement],
    face_finder: str,
) -> Report:
    target = identified(candidates, focus.identity if focus else None)
    head, left, right = (
        movements[part].primitive.name if part in movements else "rest" for part in ("head", "left", "right")
    )
    return Report(
        Target(*focus[:3]) if focus else None,
        focus.confidence if focus else 0.0,
        bool(target and target.cues.speaking),
        candidates,
        {each.identity: each.valuation.value for each in candidates},
        Maps(*(_read_only(sheet.reshape(ROWS, COLUMNS)) for sheet in maps)),
        _read_only(appraisal.categories),
        appraisal.relevance,
        head,
        left,
        right,
        kind_of(target),
        face_finder,
    )


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view
