"""A person who sways, blinks, walks, speaks, and faces the robot unless they look at something else."""

import math
from typing import NamedTuple

import numpy as np

from tectum.arrays import Floats
from tectum.body.geometry import direction_of, rotation, wrapped
from tectum.body.observation import STEP_S, STEP_SAMPLES
from tectum.envs.acoustics.sources import Source
from tectum.envs.graphics.mesh import Vector
from tectum.envs.graphics.rigid import quaternion
from tectum.envs.graphics.stage import RoomStage
from tectum.envs.people.expression import LEAD_SAMPLES, Expression, Expressiveness
from tectum.envs.people.face import AnimatedFace
from tectum.envs.people.head import head_model
from tectum.envs.people.physique import build_physique

BLINK_S, BLINK_EVERY_S = 0.14, (2.0, 6.0)
STRIDE_M = 1.0
_NECK = math.radians(55)  # the body turns for whatever lies further aside
_TURN_SHARE = 0.25  # of the way to a new target, in each step
# The most that a head drifts forward, sideways and up (metres), and in yaw, pitch and roll (radians).
_SWAY = np.array([0.012, 0.016, 0.003, 0.14, 0.05, 0.045])


class Route(NamedTuple):
    """Straight walks between places, each reached at its time."""

    times_s: Floats
    places: Floats
    repeats: bool = False

    def at(self, time_s: float) -> Floats:
        time_s = time_s % self.times_s[-1] if self.repeats else time_s
        return np.array([np.interp(time_s, self.times_s, axis) for axis in self.places.T])


class Person(Source):
    """`position` is the centre of the head, sway included, and `home` is where it began."""

    def __init__(
        self,
        stage: RoomStage,
        face: AnimatedFace,
        place: Vector,
        eye: Floats,
        rng: np.random.Generator,
        gestures_per_min: float = 0.0,
    ) -> None:
        """`eye` is the point that the person looks at."""
        super().__init__(np.array(place, float))
        self.home = self.position
        self.route: Route | None = None
        self.visible = True
        self.looking_at: Floats | None = None  # None for the robot
        self._head_angles, self._glance = (0.0, 0.0), (0.0, 0.0)  # yaw and pitch; the latter from the robot
        self._stage, self._face, self._eye, self._rng = stage, face, eye, rng
        self._sway_rates = math.tau * rng.uniform(0.06, 0.35, (2, 6))
        self._sway_phases = rng.uniform(0, 7, (2, 6))
        self._blink_at_s = rng.uniform(0, BLINK_EVERY_S[1])
        self._expression = Expression()
        self._expressiveness = Expressiveness(gestures_per_min, rng.spawn(1)[0])
        self._time_s = self._gait = self._swing = self._turned = 0.0
        self._head = stage.add(head_model(face))
        self._build(float(place[2]), standing=False)
        self.move_to(place)

    def _build(self, height: float, standing: bool) -> None:
        shape = build_physique(self._face.looks, height, standing)
        self._height, self._hip_m = height, shape.hip_m
        self._body = [self._stage.add(model) for model in (shape.trunk, shape.leg, shape.leg) if model]

    def _rebuild(self, height: float, standing: bool) -> None:
        for part in self._body:
            self._stage.remove(part)
        self._build(height, standing)
        self.show(self.visible)

    def move_to(self, place: Vector) -> None:
        """Be there at once, as between two trials."""
        self._place = np.array(place, float)
        if abs(place[2] - self._height) > 0.02:
            self._rebuild(float(place[2]), standing=False)
        self._pose()

    def walk(self, route: Route) -> None:
        """Follow a route, whose times count from the start of the episode."""
        self.route, self._place = route, route.at(self._time_s)
        if len(self._body) == 1:
            self._rebuild(self._height, standing=True)
        self._pose()

    def look_at(self, point: Floats | None) -> None:
        """Begin to turn the head to a point, or with None back to the robot."""
        self.looking_at = point

    @property
    def facing(self) -> Floats:
        """The unit vector along which the head points."""
        yaw, pitch = self._head_angles
        return rotation(yaw, pitch)[:, 0]

    def show(self, visible: bool = True) -> None:
        """Bring the person into the room, or take them out of sight."""
        self.visible = visible
        for part in (self._head, *self._body):
            part.show(visible)
        self._pose()

    def advance(self, time_s: float, sound: Floats) -> None:
        coming = self._unsaid[LEAD_SAMPLES : LEAD_SAMPLES + STEP_SAMPLES] if self.speaking else None
        super().advance(time_s, sound)
        self._time_s, self._expression = time_s, self._expressiveness.advance(time_s, coming)
        if time_s > self._blink_at_s + BLINK_S:
            self._blink_at_s = time_s + self._rng.uniform(*BLINK_EVERY_S)
        if self.route:
            self._stride(self.route.at(time_s))
        if self.looking_at is not None or any(self._glance):
            self._turn_head()
        if self.visible:
            self._face.express(*self._expression[:2], time_s > self._blink_at_s)
            self._pose()

    def _stride(self, place: Floats) -> None:
        """Swing the legs, and turn the body towards where it is going."""
        forward, left, _ = (place - self._place).tolist()
        travelled, turn = math.hypot(forward, left), 0.0
        if travelled:
            turn = wrapped(math.atan2(left, forward) - math.atan2(*(self._eye - place)[1::-1]))
        self._place, self._gait = place, self._gait + math.tau * travelled / STRIDE_M
        self._turned += 0.15 * (min(max(turn, -1.2), 1.2) - self._turned)
        self._swing += 0.2 * (min(0.6 * travelled / STEP_S, 0.35) - self._swing)

    def _turn_head(self) -> None:
        to_robot, rise = direction_of(self._eye - self._place)
        wanted = 0.0, 0.0
        if self.looking_at is not None:
            azimuth, elevation = direction_of(self.looking_at - self._place)
            wanted = wrapped(azimuth - to_robot), 0.7 * (rise - elevation)
        yaw, pitch = (
            now + _TURN_SHARE * (goal - now) for now, goal in zip(self._glance, wanted, strict=True)
        )
        self._glance = yaw, pitch

    def _pose(self) -> None:
        waves = np.sin(self._sway_rates * self._time_s + self._sway_phases)
        forward, left, up, yaw, pitch, roll = ((waves[0] + waves[1]) * _SWAY / 2).tolist()
        x, y, z = self._place.tolist()
        eye_x, eye_y, eye_z = self._eye.tolist()
        facing = math.atan2(eye_y - y, eye_x - x)
        looking_down = math.atan2(z - eye_z, math.hypot(eye_x - x, eye_y - y))
        cosine, sine = math.cos(facing), math.sin(facing)
        bob = 0.03 * self._swing * math.cos(2 * self._gait)
        head = x + forward * cosine - left * sine, y + forward * sine + left * cosine, z + up + bob
        self.position = np.array(head)
        aside, down = self._glance
        nod = 0.7 * looking_down + pitch + self._expression.nod + down
        self._head_angles = facing + yaw + 0.25 * self._turned + aside, nod
        self._head.place(head, quaternion(*self._head_angles, roll))
        heading = facing + self._turned + math.copysign(max(abs(aside) - _NECK, 0), aside)
        self._body[0].place(head, quaternion(heading, forward / self._hip_m, -left / self._hip_m))
        for leg, side in zip(self._body[1:], (-1, 1), strict=False):
            hip = x - 0.085 * side * math.sin(heading), y + 0.085 * side * math.cos(heading), z - self._hip_m
            leg.place(hip, quaternion(heading, side * self._swing * math.sin(self._gait)))
