"""An arm's repertoire: rest, reach, and gestures that go to a blend of postures and come back."""

import math
from collections.abc import Iterable
from itertools import combinations_with_replacement, product

import numpy as np

from tectum.arrays import Bools, Floats
from tectum.body.geometry import Viewpoint, aim
from tectum.body.observation import STEP_S
from tectum.body.rig import Camera
from tectum.body.robot_model import Arm, RobotModel
from tectum.cognition.motor import primitives
from tectum.cognition.motor.config import PolicyConfig
from tectum.cognition.motor.hand_map import HandMap
from tectum.cognition.motor.primitives import Blend, Circle, Movement, Primitive, Reach
from tectum.cognition.motor.repertoire import GESTURE_S, REST_S, Attempt, Prior, Repertoire
from tectum.cognition.motor.states import TALK_S
from tectum.cognition.percepts import Candidate, Situation
from tectum.errors import TectumError

MAX_ADDED = 8  # primitives; the blends grow as the fourth power of their number
REACH, FIRST_BLEND = 1, 2

_QUARTERS = 4
_SAME_STATE = 0.25  # a larger change in any activation of the body ends a try
_IN_TALK = 0.5  # the share of babbling that is left while it attends to a speaker
_STIRRED = 0.04  # radians
_VIEW_MARGIN_M = 0.045
_CIRCLING_S, _OUT_OF_SIGHT_S = 2.5, 0.6  # a hand that is seen goes on moving for this long, unless it is lost
_REACH_ODDS, _REACH_S, _TOUCHING_S = 40.0, 2.2, 0.2
_SETTLING_S = 1.2  # of looking at a lesser toy, with nothing better found
_GROPE_M, _GROPE_HZ = 0.035, 1.2  # along the line of sight, where the toy's place is least sure


class ArmRepertoire(Repertoire):
    def __init__(
        self,
        arm: Arm,
        robot: RobotModel,
        camera: Camera,
        hand_map: HandMap,
        config: PolicyConfig,
        plugins: Iterable[object] = (),
    ) -> None:
        self.part, self._arm, self._robot, self._camera = arm.name, arm, robot, camera
        self._hand_map, self._config = hand_map, config
        added = [each for each in plugins if isinstance(each, Primitive) and each.part == "arm"]
        if len(added) > MAX_ADDED:
            raise TectumError(f"an agent can have {MAX_ADDED} added arm primitives, not {len(added)}")
        self._primitives = [*primitives.BEFORE_THE_BODY, *added, *primitives.ROUND_THE_BODY]
        self._blends, showing = _recipes(len(self._primitives), len(primitives.ROUND_THE_BODY))
        blends = [Blend(self._primitives, weights) for weights in self._blends]
        self.names = ["rest", "reach", *(each.name for each in blends)]
        self.recipes = ["rest", "reach", *(each.recipe for each in blends)]
        rest = np.array([joint.rest for joint in robot.joints[arm.joints]]) * arm.mirror
        postures = self._blends @ [Movement(each).angles() for each in self._primitives]
        self.signatures = np.vstack([rest, np.full(4, 9.0), postures])
        actions = np.arange(len(self.names)) - FIRST_BLEND
        self._showing = ((actions >= 0) & (actions < showing)) / showing
        self._babble = 0.3 * self._showing + 0.7 * (actions >= showing) / (len(blends) - showing)
        self._reaching = np.eye(len(actions))[REACH]
        # The elbow and the fingertips, on the way to each posture and there.
        ways = rest + np.multiply.outer((0.5, 0.75, 1), postures - rest)
        points = [[robot.skeleton(posture)[1::2] for posture in way] for way in ways.tolist()]
        self._ways = np.swapaxes(points, 0, 1).reshape(len(postures), -1, 3) * arm.side

    def held(self, situation: Situation) -> Floats | None:
        touch, arms = situation.obs["touch"], self._robot.arms
        body = situation.appraisal.body
        return body if body is not None and max(arms, key=lambda arm: touch[arm.touch]) is self._arm else None

    def prior(self, situation: Situation) -> Prior:
        if self.held(situation) is not None:
            return Prior(0 * self._reaching, self._showing)
        rate = self._config.babbling / 60
        play = self._babble * max(rate, 1e-3) * REST_S / max(1 - rate * GESTURE_S, 0.1)
        if _attends_a_speaker(situation):
            play[FIRST_BLEND:] *= _IN_TALK * ~self._in_view(self._ways, situation)
        toy = self._toy(situation)
        wish = _REACH_ODDS * _appeal(toy, situation.appraisal.wanted) if toy else 0.0
        return Prior(wish * self._reaching, play)

    def interrupts(self, attempt: Attempt, situation: Situation) -> bool:
        body = self.held(situation)
        if attempt.action == REACH:
            return False
        if body is not None and attempt.body is not None:
            return body.shape != attempt.body.shape or abs(body - attempt.body).max(initial=0) > _SAME_STATE
        if body is not None or attempt.body is not None:
            return True
        if (toy := self._toy(situation)) and toy.identity != attempt.identity:
            return True
        leaving = attempt.rests or attempt.left_s is not None
        return (
            not leaving
            and _attends_a_speaker(situation)
            and bool(self._in_view(self._ways[attempt.action - FIRST_BLEND], situation))
        )

    def perform(self, attempt: Attempt, situation: Situation) -> Movement | None:
        config, arm = self._config, self._arm
        posture = situation.obs["joints"][arm.joints] * arm.mirror
        if attempt.action == REACH:
            return self._reach(attempt, posture, situation)
        if attempt.target is None or attempt.origin is None:
            attempt.target, attempt.origin = self._weights(attempt, situation.learning), posture
        if attempt.stirred_s is None and abs(posture - attempt.origin).max() > _STIRRED:
            attempt.stirred_s = attempt.time_s
        holding = attempt.body is not None
        time_s = situation.appraisal.held_s if holding else attempt.time_s
        movement = Movement(Blend(self._primitives, attempt.target), time_s)
        attempt.note_arrival(abs(movement.angles() - posture).max() < config.arrived_rad, config.patience_s)
        there_s = config.notice_s + config.judge_s
        if holding:
            attempt.over = attempt.there_s >= there_s
            return movement
        if situation.hand and self._hand_map.is_young:
            attempt.sighted_s = attempt.time_s
        if attempt.left_s is None:
            watched = attempt.sighted_s is not None and attempt.time_s - attempt.sighted_s < _OUT_OF_SIGHT_S
            if watched and 0 <= attempt.there_s < _CIRCLING_S:
                return Movement(Circle(), attempt.there_s, movement.angles())
            if attempt.there_s < max(there_s, movement.primitive.hold_s):
                return movement
            attempt.left_s = attempt.time_s
        back = attempt.time_s - attempt.left_s >= (attempt.arrived_s or 0)
        attempt.over = back and attempt.there_s >= config.late_s
        return None

    def bound_for(self, attempt: Attempt) -> Floats | None:
        """Where the hand is going, once it feels a gesture begin. A robot's arms may be switched off."""
        if (
            attempt.stirred_s is None
            or attempt.body is not None
            or attempt.time_s > attempt.stirred_s + 1.5 * STEP_S
        ):
            return None
        place: Floats = self._hand_map.tip(self.signatures[attempt.action]) * self._arm.side
        return place

    def _weights(self, attempt: Attempt, learning: bool) -> Floats:
        """With learning off, a toy goes to the middle of the good blends, which is safer than the best."""
        weights: Floats = self._blends[attempt.action - FIRST_BLEND]
        if attempt.body is not None and not learning:
            worth = attempt.expected[self._showing > 0]
            shares = np.exp((worth - worth.max()) / (self._config.temperature * np.ptp(worth) + 1e-9))
            weights = shares @ self._blends[: len(worth)] / shares.sum()
        return weights

    def _toy(self, situation: Situation) -> Candidate | None:
        """What is attended, if it lies on this side where the hand has been seen to go."""
        toy = situation.attended
        if not (toy and toy.box and toy.near and not toy.face):
            return None
        place = toy.position * self._arm.side
        return toy if (place[1] >= 0) and self._hand_map.reaches(place) else None

    def _reach(self, attempt: Attempt, posture: Floats, situation: Situation) -> Movement | None:
        toy = situation.attended
        if toy and toy.box and toy.near and (attempt.target is None or toy.identity == attempt.identity):
            attempt.target = toy.position
        touching = situation.obs["touch"][self._arm.touch] > 0.5
        attempt.note_arrival(touching or attempt.target is None, _REACH_S)
        attempt.over = attempt.there_s >= self._config.late_s
        if attempt.target is None or attempt.there_s > _TOUCHING_S:
            return None
        line = attempt.target - Viewpoint(self._camera, *aim(self._camera, attempt.target)).origin
        grope_m = _GROPE_M * math.sin(math.tau * _GROPE_HZ * max(attempt.time_s - self._config.patience_s, 0))
        place = attempt.target + grope_m * line / math.hypot(*line)
        return Movement(Reach(), attempt.time_s, self._hand_map.posture_for(place * self._arm.side, posture))

    def _in_view(self, ways: Floats, situation: Situation) -> Bools:
        """Whether any point of each way will be in the picture, once the head has turned to its focus."""
        attended, camera = situation.attended, self._camera
        assert attended is not None
        view = Viewpoint(camera, *aim(camera, attended.position))
        ahead = (ways - view.origin) @ view.rotation
        beyond = np.abs(ahead[..., 1:]) - ahead[..., :1] * np.divide(view.centre_px, view.focal_px)
        return np.asarray((beyond.max(axis=-1) < _VIEW_MARGIN_M).any(axis=-1))


def _recipes(count: int, round_the_body: int) -> tuple[Floats, int]:
    """Weights: quarters of the first primitives, with their number, and then halves with each of the rest."""
    first, each = count - round_the_body, np.eye(count)
    quarters = each[list(combinations_with_replacement(range(first), _QUARTERS))].mean(axis=1)
    halves = [
        (each[one] + each[other]) / 2
        for one, other in product(range(first, count), range(count))
        if other <= one
    ]
    return np.vstack([quarters, halves]), len(quarters)


def _attends_a_speaker(situation: Situation) -> bool:
    return bool(situation.attended and situation.attended.cues.spoke_s < TALK_S)


def _appeal(toy: Candidate, wanted: float) -> float:
    """The best that it knows is reached for at once, a lesser toy later, and none that it is tired of."""
    valuation = toy.valuation
    settling = 0.1 * min(valuation.known_s / _SETTLING_S, 1) ** 4
    return (settling + min(valuation.value / max(wanted, 0.5), 1) ** 12) * max(
        1 - 2 * valuation.satiation, 0
    ) ** 4
