"""The head's repertoire: its reflexes, which are its rest, and the looks that they would never give."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from tectum.arrays import Floats
from tectum.body.geometry import aim
from tectum.body.observation import STEP_S
from tectum.body.rig import Camera
from tectum.body.robot_model import HEAD, RobotModel, within_limits
from tectum.cognition.motor.config import PolicyConfig
from tectum.cognition.motor.primitives import (
    LookAside,
    Movement,
    Peer,
    Primitive,
    Return,
    Scan,
    WatchHand,
)
from tectum.cognition.motor.repertoire import Attempt, Prior, Repertoire
from tectum.cognition.motor.states import LATELY_S, TALK_S
from tectum.cognition.motor.views import IN_VIEW, Views
from tectum.cognition.percepts import SATED, Candidate, Situation

SCAN, RETURN, WATCH, PEER, FIRST_ASIDE = range(1, 6)

_KINDS = Scan, Return, WatchHand, Peer, LookAside
_ASIDES = {"left": (40, 0), "right": (-40, 0), "up": (0, -25), "down": (0, 25)}
_ASIDE_ODDS = np.array([0.012, 0.012, 0.003, 0.003])
# Times those odds. A face that turns away holds the gaze less, and which way it turns must be learned.
_FACE_TO_FACE, _LOOKED_AWAY, _IN_EVENTS, _IN_TALK = 0.5, 12.0, 0.3, 0.02
_TURNED = 0.4
_THERE = math.radians(2)
_PEER = math.radians(7)

_PAUSE_S, _FIRST_LOOK_S = 0.5, 0.8
_LIKED, _NEARLY = 0.35, 0.8  # a value, and a share of the best that it knows
_PATIENCE_S, _WAKING_S, _SEARCH_S, _SHOWN_S = 5.0, 0.8, 15.0, 2.5
_AT_ONCE, _IDLY, _HOMEWARD = 30.0, 0.12, 0.4  # odds
_PEERS, _PEER_AGAIN_S = 3, 0.7
_DWELL_S, _GLANCE_S, _PUZZLED_S, _PEER_S = 0.4, 0.7, 0.2, 0.08


@dataclass
class HeadState:
    idle_s: float = _PATIENCE_S - _WAKING_S  # since anything held its attention, or less
    engaged: bool = False
    eventless_s: float = 0.0  # since anyone spoke, or anything out of reach came or moved
    views: Views = field(default_factory=Views)
    hand: Floats | None = None  # where a hand is setting out for
    returning: bool = False  # it has something to return to
    unranged: int | None = None  # what it attends to, if that may be near
    unranged_s: float = 0.0
    puzzled: bool = False


class HeadRepertoire(Repertoire):
    part = "head"
    unjudged = (RETURN, WATCH, PEER)

    def __init__(
        self, robot: RobotModel, camera: Camera, config: PolicyConfig, plugins: Iterable[object] = ()
    ) -> None:
        self._robot, self._camera, self._config = robot, camera, config
        self._added = [each for each in plugins if isinstance(each, Primitive) and each.part == "head"]
        own = ["reflexes", *(kind().name for kind in _KINDS[:-1])]
        added = [each.name for each in self._added]
        self.names = [*own, *[LookAside.name] * len(_ASIDES), *added]
        self.recipes = [*own, *(f"look {side}" for side in _ASIDES), *added]
        self.signatures = np.outer(np.arange(len(self.names)), [9.0, 0, 0, 0])
        self._play = np.r_[np.zeros(FIRST_ASIDE), _ASIDE_ODDS, np.full(len(added), _ASIDE_ODDS[0])]
        self.recent = HeadState()

    def prior(self, situation: Situation) -> Prior:
        recent, reflex = self.recent, np.zeros(len(self.names))
        searching = situation.appraisal.wanted and recent.idle_s % (1.5 * _SEARCH_S) < _SEARCH_S
        if recent.returning:
            reflex[RETURN] = _AT_ONCE**2
        elif not recent.engaged:
            reflex[SCAN] = (_AT_ONCE if searching else _IDLY) * (recent.idle_s > _PATIENCE_S)
            reflex[RETURN] = _HOMEWARD * (math.hypot(*situation.obs["joints"][HEAD]) > IN_VIEW)
        if self._would_watch():
            reflex[WATCH] = _AT_ONCE**2
        reflex[PEER] = _AT_ONCE**2 * recent.puzzled
        return Prior(
            reflex * self._config.exploring,
            self._play * self._playfulness(situation) * self._config.exploring,
        )

    def interrupts(self, attempt: Attempt, situation: Situation) -> bool:
        recent, focus = self.recent, situation.focus
        hold_s, urges = _hold_s(situation), recent.returning + recent.puzzled
        engaged = recent.engaged = hold_s > 0
        recent.idle_s = min(recent.idle_s, _PATIENCE_S - hold_s) if engaged else recent.idle_s + STEP_S
        recent.returning, recent.puzzled = _missed(situation) is not None, self._is_puzzled(situation)
        recent.views.age()
        recent.eventless_s = 0.0 if _is_eventful(situation) else recent.eventless_s + STEP_S
        if attempt.action < WATCH and self._would_watch():
            return True
        if attempt.rests:
            recent.views.note(situation.obs["joints"][HEAD], self._robot)
            return recent.returning + recent.puzzled > urges
        if attempt.action >= FIRST_ASIDE:  # what it finds there is kept, but only a voice cuts the look short
            return _is_talk(situation, STEP_S) and bool(focus and focus.identity != attempt.identity)
        if attempt.action == WATCH:
            return recent.eventless_s < _PATIENCE_S
        return engaged and bool(focus and (focus.identity is None or focus.identity != attempt.identity))

    def perform(self, attempt: Attempt, situation: Situation) -> Movement | None:
        head, action = situation.obs["joints"][HEAD].astype(float), attempt.action
        if attempt.target is None:
            attempt.origin = head
            attempt.target = within_limits(self._robot, self._goal(action, head, situation))
        if action >= FIRST_ASIDE + len(_ASIDES):
            movement = Movement(
                self._added[action - FIRST_ASIDE - len(_ASIDES)], attempt.time_s, attempt.target
            )
        else:
            movement = Movement(_KINDS[min(action, FIRST_ASIDE) - 1](), attempt.time_s, attempt.target)
        attempt.note_arrival(math.dist(movement.angles(), head) < _THERE, self._config.patience_s)
        if action == WATCH and situation.hand and attempt.left_s is None:
            attempt.arrived_s = attempt.time_s
        if action in (SCAN, RETURN, PEER):
            attempt.over = attempt.there_s >= (_PEER_S if action == PEER else _DWELL_S)
            if attempt.over:
                self.recent.views.note(head, self._robot)
            return movement
        if attempt.there_s < max(_GLANCE_S, movement.primitive.hold_s):
            return movement
        attempt.left_s = attempt.left_s or attempt.time_s
        attempt.over = attempt.time_s - attempt.left_s >= _DWELL_S and attempt.there_s >= self._config.late_s
        found = situation.attended and (situation.attended.still_s < _SHOWN_S or situation.attended.near)
        return None if found else Movement(Return(), target=attempt.origin)

    def _goal(self, action: int, head: Floats, situation: Situation) -> Floats:
        recent, missed = self.recent, _missed(situation)
        if action == SCAN:
            return recent.views.next_pose(head, self._robot)
        if action == PEER:
            aside = situation.attended.direction[0] - head[0] if situation.attended else 0.0
            return np.array(
                [head[0] + math.copysign(_PEER, aside if abs(aside) > _THERE else -head[0]), head[1]]
            )
        place = recent.hand if action == WATCH else missed and missed.position
        if action < FIRST_ASIDE:
            return np.zeros(2) if place is None else np.array(aim(self._camera, place))
        turn = [*_ASIDES.values(), *[(0, 0)] * len(self._added)][action - FIRST_ASIDE]
        if not (situation.attended and situation.attended.animacy > 0.5) and head[0] * turn[0] < 0:
            head = head * (0, 1)  # left and right are a person's if one is watched, and otherwise its own
        return np.asarray(head + np.radians(turn))

    def _playfulness(self, situation: Situation) -> float:
        if _is_talk(situation, TALK_S):
            return _IN_TALK
        if situation.attended and situation.attended.face:
            return _LOOKED_AWAY if abs(situation.attended.yaw) > _TURNED else _FACE_TO_FACE
        return _IN_EVENTS if self.recent.eventless_s < _PATIENCE_S else 1.0

    def _would_watch(self) -> bool:
        return self.recent.hand is not None and self.recent.eventless_s > _PATIENCE_S

    def _is_puzzled(self, situation: Situation) -> bool:
        """It has had time to turn to what it attends to, and still does not know whether that is near."""
        recent, attended = self.recent, situation.attended
        unranged = attended.identity if attended and attended.unranged and attended.box else None
        recent.unranged_s = recent.unranged_s + STEP_S if unranged == recent.unranged else 0.0
        recent.unranged = unranged
        tries, waited_s = divmod(recent.unranged_s, _PEER_AGAIN_S)
        overdue = tries < _PEERS and _PUZZLED_S < waited_s < 2 * _PUZZLED_S
        return unranged is not None and overdue and not _is_talk(situation, TALK_S)


def _is_talk(situation: Situation, within_s: float) -> bool:
    """Someone has lately spoken. For all that a deaf agent knows, that is always so."""
    return situation.hushed_s < within_s or situation.unplaced > 0.1


def _is_eventful(situation: Situation) -> bool:
    attended = situation.attended
    shown = attended and _FIRST_LOOK_S < attended.still_s < _SHOWN_S and not attended.near
    return bool(shown) or _is_talk(situation, STEP_S)


def _hold_s(situation: Situation) -> float:
    """For how long what engages it puts off looking about. Where something has happened, more may."""
    attended, wanted = situation.attended, situation.appraisal.wanted
    if _is_talk(situation, TALK_S) or (attended and attended.valuation.named):
        return _PATIENCE_S
    if not (attended and attended.box):
        return 0.0
    if attended.near:
        return _PAUSE_S
    appeal = max(attended.valuation.value, _LIKED * (attended.animacy > 0.5))
    if attended.still_s < (_SHOWN_S if wanted else LATELY_S) or appeal >= max(_NEARLY * wanted, _LIKED):
        return _PATIENCE_S
    return STEP_S * (appeal >= _LIKED and attended.valuation.known_s < _FIRST_LOOK_S)


def _missed(situation: Situation) -> Candidate | None:
    """A goal that is remembered out of view, if nothing as good or as pressing is in view."""
    unsated = [each for each in situation.candidates if each.valuation.satiation < SATED]
    for each in unsated:  # something bright that may be near was glimpsed in passing
        if (
            each.unranged
            and not each.box
            and each.watched_s < _PAUSE_S
            and each.valuation.instinct > _LIKED
            and each.unseen_s < _SHOWN_S
        ):
            return (
                None
                if _is_talk(situation, _PAUSE_S) or (situation.attended and situation.attended.near)
                else each
            )
    away = (each for each in unsated if each.unseen_s > _PAUSE_S)
    best = max(away, key=lambda each: each.valuation.value, default=None)
    wanted = situation.appraisal.wanted
    if not (best and wanted) or best.valuation.value < _NEARLY * wanted or _is_talk(situation, _PAUSE_S):
        return None
    for each in unsated:
        pressing = each.still_s < _PAUSE_S or each.near or each.valuation.named
        if each.box and (pressing or each.valuation.value > best.valuation.value - 0.1):
            return None
    return best
