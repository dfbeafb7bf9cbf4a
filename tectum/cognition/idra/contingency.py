"""Whether the world answers the robot's movements.

For each arm it compares how often things sound or stir while that arm moves with how often they do while it
keeps still. The retina gives no candidate for the robot's own arms, and a sound counts only if it comes from
something seen, so neither the sight of an arm nor the noise of its motors is a change.
"""

import math
from dataclasses import dataclass, field

from tectum.body.geometry import wrapped
from tectum.body.observation import STEP_S
from tectum.body.robot_model import HEAD
from tectum.cognition.percepts import LONG_AGO_S, Moment

_ARM_JOINTS, _MOVING = 4, 0.03  # radians in a step
_ANSWER_S, _SETTLED_S = 0.3, 2.5  # after a movement: a change follows it; its effects have died away
_APART_S, _FELT_S = 0.8, 0.24  # between two answers, and for how long one is felt
_SAME_PLACE, _AUDIBLE, _FIRST_WORD_S = math.radians(15), 0.2, 0.8
_MEMORY_S, _DOUBT_S = 60.0, 2.0  # over which shares are followed; of evidence that an arm makes no difference
_CHANCE, _CERTAIN = 0.35, 0.65  # shares of the changes during movement that stillness does not explain


@dataclass
class Coincidences:
    """Fading sums of seconds, for one arm and one kind of change."""

    moving_s: float = 0.0
    moving_changed_s: float = 0.0
    still_s: float = 0.0
    still_changed_s: float = 0.0

    def add(self, moved_s: float, changed: bool) -> None:
        moving, still, kept = moved_s < _ANSWER_S, moved_s > _SETTLED_S, 1 - STEP_S / _MEMORY_S
        self.moving_s = kept * self.moving_s + STEP_S * moving
        self.moving_changed_s = kept * self.moving_changed_s + STEP_S * (moving and changed)
        self.still_s = kept * self.still_s + STEP_S * still
        self.still_changed_s = kept * self.still_changed_s + STEP_S * (still and changed)

    @property
    def contingency(self) -> float:
        """From 0 to 1. Each share starts from the other's, so it takes evidence of both to part them."""
        moving_s, still_s = self.moving_s + 1e-9, self.still_s + 1e-9
        moving = self.moving_changed_s / moving_s
        gap = (moving - self.still_changed_s / still_s) / (1 + _DOUBT_S / moving_s + _DOUBT_S / 4 / still_s)
        return min(max((gap / (moving + 0.1) - _CHANCE) / (_CERTAIN - _CHANCE), 0.0), 1.0)


@dataclass
class Contingencies:
    joints: list[float] = field(default_factory=list)  # the arms', in the last step
    moved_s: list[float] = field(default_factory=list)  # since each arm moved
    tallies: list[tuple[Coincidences, Coincidences]] = field(default_factory=list)  # of sound, and of motion
    talking_s: float = 0.0
    answered_s: float = LONG_AGO_S
    answer: float = 0.0
    answered_arm: int | None = None

    def follow(self, moment: Moment) -> float:
        """From 0 to 1, how surely the world has just answered."""
        before, self.joints = self.joints, moment.obs["joints"][HEAD.stop :].tolist()
        if not before:
            arms = range(len(self.joints) // _ARM_JOINTS)
            self.moved_s, self.tallies = (
                [LONG_AGO_S for _ in arms],
                [(Coincidences(), Coincidences()) for _ in arms],
            )
            return 0.0
        changes = self._is_sounding(moment), any(each.still_s == 0 for each in moment.candidates)
        answer = 0.0, 0
        for arm, tallies in enumerate(self.tallies):
            own = slice(arm * _ARM_JOINTS, (arm + 1) * _ARM_JOINTS)
            moved = math.dist(self.joints[own], before[own]) > _MOVING
            self.moved_s[arm] = moved_s = 0.0 if moved else self.moved_s[arm] + STEP_S
            for tally, changed in zip(tallies, changes, strict=True):
                tally.add(moved_s, changed)
                if changed and moved_s < _ANSWER_S:
                    answer = max(answer, (tally.contingency, arm))
        self.answered_s += STEP_S
        if answer[0] and self.answered_s > _APART_S:
            (self.answer, self.answered_arm), self.answered_s = answer, 0.0
        return self.answer * (self.answered_s < _FELT_S)

    def _is_sounding(self, moment: Moment) -> bool:
        """Speech is a change only as it begins."""
        talk = any(each.cues.spoke_s < _FIRST_WORD_S for each in moment.candidates)
        self.talking_s = self.talking_s + STEP_S if talk else 0.0
        source = moment.source
        if source is None or source.strength < _AUDIBLE or self.talking_s > _FIRST_WORD_S:
            return False
        return any(
            abs(wrapped(each.direction[0] - source.azimuth)) < _SAME_PLACE for each in moment.candidates
        )
