"""The head's reflexes: from the integration map to a saccade, pursuit, a scan or rest."""

import math
from dataclasses import dataclass, field

import numpy as np
from pydantic import Field

from tectum.arrays import Floats
from tectum.body.geometry import aim, unit_vector
from tectum.body.observation import SIGHT, STEP_S
from tectum.body.rig import Camera
from tectum.body.robot_model import HEAD, RobotModel, within_limits
from tectum.cognition.motor.primitives import Movement, Pursue, Rest, Saccade, Scan
from tectum.cognition.motor.views import Views
from tectum.cognition.percepts import LONG_AGO_S, Focus, Situation
from tectum.settings import Settings

_UNPLACED = 0.1  # input all over the integration map, above which something must be searched for
_SOUND_SMOOTHING = 0.12  # per step, towards a place that is only heard
_LISTENING_S = 1.5  # after waking only a high peak turns the head, since the ears are learning the room
_STUCK = math.radians(0.3)  # in a step; a saccade is faster
_WALKING = math.radians(5)  # a second; slower drift is sway, and is not led


class GazeConfig(Settings):
    saccade_deg: float = Field(6.0, gt=0, le=90)  # a larger error is closed by a saccade
    slack_deg: float = Field(1.0, ge=0, le=45)  # error left alone, since a still head senses best
    turn_priority: float = Field(0.38, ge=0, le=5)  # a higher peak on the integration map turns the head
    engaged_priority: float = Field(0.7, ge=0, le=5)  # and one this high ends a search
    waking_s: float = Field(0.3, ge=0, le=10)  # the head first keeps still, so that the ears learn the noise
    fixation_s: float = Field(0.25, ge=0, le=10)  # after a saccade, before the next long one
    commitment_deg: float = Field(40.0, ge=0, le=360)  # what counts as long
    lead_s: float = Field(0.1, ge=0, le=1)  # pursuit aims this far ahead, beyond the picture's age
    dwell_s: float = Field(0.5, gt=0, le=10)  # at each pose of a scan
    patience_s: float = Field(0.2, ge=0, le=60)  # of seeking a speaker in vain, before a scan
    settle_s: float = Field(2.0, ge=0, le=3600)  # with nothing to look at, before facing ahead again


@dataclass
class GazeState:
    command: Floats | None = None  # yaw and pitch
    head: Floats | None = None  # the same, as measured in the last step
    saccading: bool = False
    identity: int | None = None
    place: Floats = field(default_factory=lambda: np.zeros(2))  # the pose that would centre the target
    velocity: float = 0.0  # of that pose's yaw
    awake_s: float = 0.0
    landed_s: float = LONG_AGO_S
    idle_s: float = 0.0
    seeking_s: float = 0.0
    scan: Floats | None = None  # the pose of the look that is under way
    scan_s: float = 0.0
    views: Views = field(default_factory=Views)


class Gaze:
    def __init__(self, camera: Camera, config: GazeConfig) -> None:
        self.camera, self.config = camera, config
        self.recent = GazeState()

    def reset(self) -> None:
        self.recent = GazeState()

    def choose(self, situation: Situation, robot: RobotModel) -> Movement:
        state, config, obs, focus = self.recent, self.config, situation.obs, situation.focus
        head = obs["joints"][HEAD].astype(float)
        command = head if state.command is None else state.command
        state.idle_s = 0.0 if focus else state.idle_s + STEP_S
        engaged = focus is not None and focus.priority > config.engaged_priority
        state.seeking_s = state.seeking_s + STEP_S if situation.unplaced > _UNPLACED and not engaged else 0.0
        state.awake_s += STEP_S
        state.views.age()
        if state.seeking_s <= config.patience_s:
            state.scan = None
            if state.seeking_s:
                state.views.note(head, robot)
        state.landed_s += STEP_S
        if state.awake_s < config.waking_s:
            movement = Movement(Rest(), target=command)
        elif state.seeking_s > config.patience_s:
            if state.scan is None or state.scan_s > config.dwell_s:
                state.scan, state.scan_s = state.views.next_pose(head, robot), 0.0
            state.scan_s += STEP_S
            movement = Movement(Scan(), state.scan_s, state.scan)
        elif focus is None:
            movement = Movement(Rest(), target=command * (state.idle_s <= config.settle_s))
        else:
            movement = self._orient(focus, float(obs["age"][SIGHT]), head, command, robot)
        state.head = head
        return movement

    def note(self, movement: Movement) -> None:
        """The efference copy: the reflexes go on from wherever the policy has sent the head."""
        self.recent.command, self.recent.saccading = (
            movement.angles(),
            isinstance(movement.primitive, Saccade),
        )

    def _orient(
        self, focus: Focus, age_s: float, head: Floats, command: Floats, robot: RobotModel
    ) -> Movement:
        state, config = self.recent, self.config
        place = np.array(aim(self.camera, focus.distance * unit_vector(focus.azimuth, focus.elevation)))
        jumped = math.dist(place, state.place) > math.radians(config.saccade_deg)
        if jumped or focus.identity is None or focus.identity != state.identity:
            state.velocity = 0.0
        else:
            state.velocity += 0.15 * (float(place[0] - state.place[0]) / STEP_S - state.velocity)
        if focus.identity is None and abs(place[0] - state.place[0]) < math.radians(config.saccade_deg):
            place = state.place + _SOUND_SMOOTHING * (place - state.place)
        state.place, state.identity = place, focus.identity

        wanted = focus.priority > (
            config.turn_priority if state.awake_s > _LISTENING_S else config.engaged_priority
        )
        walking = wanted and abs(state.velocity) > _WALKING
        ahead = place + np.array([state.velocity * (age_s + config.lead_s) * walking, 0])
        goal = within_limits(robot, ahead)
        # A saccade runs to its end, and the head stays long enough to see and hear what is there.
        change = math.dist(goal, command)
        turning_back = change > math.radians(config.saccade_deg) and (goal - head) @ (command - head) < 0
        committed = state.landed_s < config.fixation_s and (
            change > math.radians(config.commitment_deg) or (turning_back and state.saccading)
        )
        under_way = state.head is None or math.dist(head, state.head) > _STUCK
        if wanted and not committed and (walking or change > math.radians(config.slack_deg)):
            command, under_way = goal, under_way or change > math.radians(config.saccade_deg)
        if math.dist(command, head) > math.radians(config.saccade_deg):
            state.landed_s *= not under_way  # a head that is held never lands, and must not stay committed
            return Movement(Saccade(), target=command)
        return Movement(Pursue() if wanted else Rest(), target=command)
