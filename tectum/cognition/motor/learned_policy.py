"""The agent's own policy. When a part's primitive ends, it draws the next from its innate prior, weighted by
what each has brought in the categories that IDRA now has active.

Rest is each movement's control: what comes as often without a movement is not credited to it.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from tectum.arrays import Floats
from tectum.body.observation import STEP_S
from tectum.body.rig import Rig
from tectum.cognition.motor.action_values import REST, ActionValues, Estimate, State, StoredValues
from tectum.cognition.motor.arms import ArmRepertoire
from tectum.cognition.motor.config import PolicyConfig
from tectum.cognition.motor.habits import Habits
from tectum.cognition.motor.hand_map import HandMap, StoredHandMap
from tectum.cognition.motor.head import HeadRepertoire, HeadState
from tectum.cognition.motor.policy import Policy
from tectum.cognition.motor.primitives import Movement
from tectum.cognition.motor.repertoire import GESTURE_S, REST_S, Attempt, Repertoire
from tectum.cognition.motor.safety import safe_postures
from tectum.cognition.motor.states import REWARDED, category_row, state_of
from tectum.cognition.percepts import LONG_AGO_S, Situation
from tectum.stored import Stored

_REACTION_S = 0.12  # nothing that comes sooner can be an answer to a movement
_TRY_S = 0.5  # the unit of tries
_REWARD, _AFTERGLOW_S = 0.7, 2.5  # a surprise as large as a pat, and for how long it marks the state
_MOST_ODDS = 1.5  # while it learns, so that it goes on resting, to compare
_RIVALRY = 0.6  # the share of what the other arm expects, by which an arm's own hopes are lowered
_SETTLING = 0.45  # when the other arm expects more than this, babbling too dies down
_FREE_CURIOSITY = 0.3  # the share that is left when a part can also rest


class StoredSkills(Stored):
    version: Literal[2] = 2
    seed: NonNegativeInt
    draws: NonNegativeInt = 0  # of random numbers from that seed, while it learned
    values: dict[str, StoredValues] = {}  # noqa: RUF012 (pydantic copies defaults)
    hands: StoredHandMap | None = None
    habits: Habits = Field(default_factory=Habits)


@dataclass
class PolicyState:
    attempts: dict[str, list[Attempt]] = field(default_factory=dict)  # by part; the last is under way
    head: HeadState = field(default_factory=HeadState)
    rewarded_s: float = LONG_AGO_S
    draws: int = 0


class LearnedPolicy(Policy):
    """`imposed` maps a part to the action that it must begin in the next step, in place of its own choice."""

    def __init__(
        self, rig: Rig, config: PolicyConfig, stored: StoredSkills | int, plugins: Iterable[object] = ()
    ) -> None:
        """Give what it has learned, or a newborn's seed."""
        stored = StoredSkills(seed=stored) if isinstance(stored, int) else stored.model_copy(deep=True)
        self.config, self._stored = config, stored
        self.hand_map = HandMap(partial(safe_postures, rig), stored.hands)
        self._arms: list[ArmRepertoire] = []
        self._head: HeadRepertoire | None = None
        if robot := rig.robot:
            self._arms = [
                ArmRepertoire(arm, robot, rig.camera, self.hand_map, config, plugins) for arm in robot.arms
            ]
            self._head = HeadRepertoire(robot, rig.camera, config, plugins)
        self.repertoires: dict[str, Repertoire] = {
            each.part: each for each in (*self._arms, self._head) if each
        }
        self.values = {
            part: ActionValues(each.signatures, config, stored.values.get(part))
            for part, each in self.repertoires.items()
        }
        self.imposed: Mapping[str, int] | None = None
        self.reset()

    @property
    def habits(self) -> Habits:
        return self._stored.habits

    def stored(self) -> StoredSkills:
        """With what it has learned of parts that this rig lacks."""
        values = self._stored.values | {part: each.stored() for part, each in self.values.items()}
        return self._stored.model_copy(update={"values": values, "hands": self.hand_map.learned})

    def reset(self) -> None:
        self.recent = PolicyState()

    def choose(self, situation: Situation) -> dict[str, Movement]:
        recent, appraisal = self.recent, situation.appraisal
        recent.rewarded_s = 0.0 if appraisal.surprise > _REWARD else recent.rewarded_s + STEP_S
        if situation.learning:
            self.habits.live(appraisal.surprise)
            if situation.hand:
                self.hand_map.learn(situation.hand)
            for place, values in product(appraisal.founded, self.values.values()):
                values.forget([category_row(place), category_row(place) + REWARDED])
        movements = {arm.part: self._step(arm, situation) for arm in self._arms}
        if self._head:
            self._head.recent, recent.head.hand = recent.head, None
            if situation.learning and self.hand_map.is_young:
                hands = (arm.bound_for(recent.attempts[arm.part][-1]) for arm in self._arms)
                recent.head.hand = next((each for each in hands if each is not None), None)
            movements["head"] = self._step(self._head, situation)
        return {part: movement for part, movement in movements.items() if movement}

    def _step(self, part: Repertoire, situation: Situation) -> Movement | None:
        config, attempts = self.config, self.recent.attempts.setdefault(part.part, [])
        interrupted = bool(attempts) and part.interrupts(attempts[-1], situation)
        if (
            not attempts
            or attempts[-1].over
            or (interrupted if self.imposed is None else part.part in self.imposed)
        ):
            attempts.append(self._begin(part, situation))
        *ended, attempt = attempts
        if (arm := situation.appraisal.answered_arm) is None or part is self._arms[arm]:
            attempts[0].surprise += situation.appraisal.surprise
        for each in ended:
            each.since_s += STEP_S
            if each.since_s >= _REACTION_S:
                self._credit(part, attempts.pop(0), situation.learning)
        if attempt.rests:
            attempt.arrived_s, movement = REST_S - config.notice_s - config.judge_s - STEP_S, None
            attempt.over = attempt.time_s + STEP_S >= REST_S - 1e-6
        else:
            movement = part.perform(attempt, situation)
        if config.notice_s <= attempt.there_s < config.notice_s + config.judge_s:
            attempt.seen.append(
                situation.appraisal.vivid if attempt.body is None else situation.appraisal.instinct
            )
        attempt.time_s += STEP_S
        return movement

    def _begin(self, part: Repertoire, situation: Situation) -> Attempt:
        held, focus = part.held(situation), situation.focus
        state = state_of(situation, held, self.recent.rewarded_s < _AFTERGLOW_S)
        estimate = self.values[part.part].estimate(state)
        if self.imposed is None:
            action = self._draw(part, state, estimate, held is not None, situation)
        else:
            action, held = self.imposed.get(part.part, REST), None
        if situation.learning and action != REST:
            self.habits.count(part.part, part.names[action])
        instinct = situation.appraisal.vivid * (held is None)
        return Attempt(action, state, estimate.worth, instinct, held, identity=focus and focus.identity)

    def _draw(
        self, part: Repertoire, state: State, estimate: Estimate, holding: bool, situation: Situation
    ) -> int:
        """First between rest, each reflex and play as a whole, and then within play."""
        config, learning = self.config, situation.learning
        self.recent.draws += 1
        self._stored.draws += learning
        rng = np.random.default_rng([self._stored.seed, self._stored.draws, self.recent.draws])
        reflex, play = part.prior(situation)
        gains = np.exp(config.gain * np.minimum(estimate.sure, 2))
        if not holding:
            rivals = (arm for arm in self._arms if part in self._arms and arm is not part)
            rival = max((self.values[arm.part].estimate(state).sure[1:].max() for arm in rivals), default=0.0)
            curious = learning and (config.babbling > 0 or part is self._head)
            own = np.maximum(estimate.sure - _RIVALRY * max(rival, 0), np.minimum(estimate.sure, 0))
            settled = math.exp(-config.gain * _RIVALRY * max(rival - _SETTLING, 0))
            paying = play * settled * np.maximum(np.exp(config.gain * np.minimum(own, 2)) - (not curious), 0)
            odds = np.append(reflex * gains, min(paying.sum(), _MOST_ODDS) if learning else paying.sum())
            odds[REST] = 1
            if (action := _drawn(odds, rng)) < len(reflex):
                return action
            if not curious:
                return _drawn(paying, rng)
        curiosity = config.curiosity * learning * (1 if holding else _FREE_CURIOSITY)
        hope = curiosity * rng.standard_normal(len(play)) / (1 + estimate.tries)
        chance = np.log(play + 1e-300) + rng.gumbel(size=len(play)) * (not holding)
        return int((estimate.worth + hope + chance / config.gain).argmax())

    def _credit(self, part: Repertoire, attempt: Attempt, learning: bool) -> None:
        """With the surprises that followed it, and with the change in what the instincts found in view."""
        if learning and attempt.seen and attempt.action not in part.unjudged:
            outcome, tries = float(np.mean(attempt.seen)) - attempt.instinct, 1.0
            if attempt.body is None:
                outcome += attempt.surprise * GESTURE_S / attempt.time_s
                tries = attempt.time_s / _TRY_S
            self.values[part.part].credit(attempt.state, attempt.action, tries, outcome, attempt.expected)


def _drawn(odds: Floats, rng: np.random.Generator) -> int:
    sums = odds.cumsum()
    return int(np.searchsorted(sums, rng.random() * sums[-1], side="right"))
