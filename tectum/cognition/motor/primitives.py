"""Motor primitives: each is one movement of one part, the head or an arm."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tectum.arrays import Floats
from tectum.errors import TectumError


class Primitive:
    """Subclass this to add a movement: set `posture`, or override `angles`, or `towards` if it has a target.

    Angles are radians. The head's are yaw and pitch. An arm's are the left one's, which the right mirrors:
    shoulder pitch and roll, then elbow yaw and roll.
    """

    part = "arm"  # or "head"
    posture: tuple[float, ...] = ()
    hold_s = 0.0  # for how long it must go on, once the part has got there

    @property
    def name(self) -> str:
        """What reports and `inspect` call it."""
        return type(self).__name__.lower()

    def angles(self, time_s: float) -> ArrayLike:
        """The joints' targets at this time since the movement began."""
        return self.posture

    def towards(self, target: Floats | None, time_s: float) -> ArrayLike:
        """The same, given the target that the policy chose."""
        return self.angles(time_s)


class Movement(NamedTuple):
    """A primitive under way."""

    primitive: Primitive
    time_s: float = 0.0
    target: Floats | None = None

    def angles(self) -> Floats:
        """The joints' targets now."""
        primitive = self.primitive
        given, count = primitive.towards(self.target, self.time_s), 2 if primitive.part == "head" else 4
        with suppress(TypeError, ValueError):
            angles: Floats = np.asarray(given, float)
            if angles.shape == (count,) and math.isfinite(sum(angles.tolist())):
                return angles
        raise TectumError(f"the primitive '{primitive.name}' must give {count} angles, not {given!r:.60}")


class Rest(Primitive):
    """The head stays at its target, a yaw and a pitch."""

    part = "head"

    def towards(self, target: Floats | None, time_s: float) -> ArrayLike:
        return (0.0, 0.0) if target is None else target


class Saccade(Rest):
    """The head turns to a far target at full speed."""


class Pursue(Rest):
    """The head keeps up with a target that may move."""


class Scan(Rest):
    """One look of a search, at a view that has long gone unseen."""


class Return(Rest):
    """The head goes back to a remembered place."""

    name = "return"


class LookAside(Rest):
    """The head turns a fixed way from where it points, or from straight ahead."""

    name = "look aside"


class Peer(Rest):
    """The head turns a little, so that parallax shows how near a thing is."""


class WatchHand(Rest):
    """The head turns to where a hand is going."""

    name = "watch hand"


class Reach(Primitive):
    """The arm takes its target, a posture that the hand map gave."""

    def towards(self, target: Floats | None, time_s: float) -> ArrayLike:
        return self.posture if target is None else target


class Circle(Primitive):
    """Each joint swings about the target posture at its own pace, so that the eyes can learn what it does."""

    _HZ, _SWING = np.array([0.9, 0.65, 0.5, 1.1]), np.array([0.3, 0.25, 0.9, 0.4])

    def towards(self, target: Floats | None, time_s: float) -> ArrayLike:
        return np.asarray(
            self._SWING * np.sin(math.tau * self._HZ * time_s) + (0 if target is None else target)
        )


# The corners of an arm's reach before the body.
class Across(Primitive):
    posture = (0.0, -0.28, 0.0, -0.6)


class Up(Primitive):
    posture = (-0.85, 0.0, 0.0, -0.6)


class Aside(Primitive):
    posture = (0.3, 1.2, 0.0, -0.1)


class Aloft(Primitive):
    posture = (-1.2, 1.1, 0.0, -0.1)


# The rest of its range.
class Out(Primitive):
    posture = (1.4, 1.3, -1.2, -0.2)


class Back(Primitive):
    posture = (2.0, 0.35, -1.2, -0.3)


class Bent(Primitive):
    posture = (1.0, 0.3, -1.7, -1.5)


class Turned(Primitive):
    posture = (0.2, 0.8, 1.6, -1.4)


class Overhead(Primitive):
    posture = (-1.8, 0.5, 0.3, -0.3)


class Wave(Primitive):
    hold_s = 0.6

    def angles(self, time_s: float) -> ArrayLike:
        return -0.7, 0.8, -0.3, -0.8 + 0.4 * math.sin(math.tau * 1.5 * time_s)


BEFORE_THE_BODY = Across(), Up(), Aside(), Aloft()
ROUND_THE_BODY = Out(), Back(), Bent(), Turned(), Overhead(), Wave()


class Blend(Primitive):
    """A weighted mean of an arm's primitives. It goes by the name of the one that weighs most."""

    def __init__(self, primitives: Sequence[Primitive], weights: Floats) -> None:
        shares = zip(weights.tolist(), primitives, strict=True)
        self.shares = sorted((each for each in shares if each[0] > 0), key=lambda each: each[0])[::-1]
        self.hold_s = self.shares[0][1].hold_s

    @property
    def name(self) -> str:
        return self.shares[0][1].name

    @property
    def recipe(self) -> str:
        """Its primitives with their weights, in words."""
        if len(self.shares) == 1:
            return self.name
        return " + ".join(f"{weight:.0%} {primitive.name}" for weight, primitive in self.shares)

    def angles(self, time_s: float) -> Floats:
        return np.asarray(sum(weight * Movement(each, time_s).angles() for weight, each in self.shares))
