"""What a person can see the robot do. They know its pose, and nothing of its mind or its joints' sensors."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tectum.arrays import Floats
from tectum.body.geometry import angle_between
from tectum.body.observation import STEP_S
from tectum.envs.contact.toys import Toy
from tectum.envs.graphics.rigid import Exhibit
from tectum.envs.people.person import Person
from tectum.envs.scenes.responses import Act
from tectum.envs.world import World

_FIELD = math.radians(90)  # to each side of where the head points
_HIDING_M = 0.18  # half the width of someone who stands in the way
_LOOKING, _AWAY = math.radians(7), math.radians(12)
_POINTING, _ASIDE = math.radians(20), math.radians(35)
_OUTSTRETCHED_M = 0.17  # from the shoulder
_WAVE_M = 0.04  # a hand rises from this far below its shoulder to as far above
_GLANCE_S = 0.4  # a look that is shorter is only passing

Doing = bool | None  # None between plainly doing something and plainly not, so that a tremor is one act


def can_see_robot(person: Person, world: World) -> bool:
    """It is in their field of view, and nobody stands in the way."""
    line = world.layout.eye - person.position
    if not person.visible or angle_between(person.facing, line) > _FIELD:
        return False
    forward, left, up = line.tolist()
    for other in world.people:
        if other.visible and other is not person:
            x, y, z = (other.position - person.position).tolist()
            along = (x * forward + y * left) / (forward**2 + left**2)
            aside, rise = math.hypot(x - along * forward, y - along * left), z - along * up
            if 0 < along < 1 and aside < _HIDING_M and rise > -0.1:
                return False
    return True


@dataclass
class ActWatch:
    """Tells the moment at which one act begins. One that began unseen does not count."""

    doing: Callable[[], Doing]
    lasting_s: float = 0.0
    ready: bool = False  # it has been seen not to do it
    held_s: float = 0.0

    def begins(self, seen: bool) -> bool:
        doing = self.doing()
        self.held_s = self.held_s + STEP_S if doing else 0.0
        if not seen or doing is False:
            self.ready = seen
        elif self.ready and self.held_s > self.lasting_s:
            self.ready = False
            return True
        return False


def watch_for(act: Act, side: int, toy: Exhibit | None, person: Person, world: World) -> ActWatch:
    """A look or a reach is towards the toy if there is one, and else towards the person."""
    robot, target = world.robot, toy or person

    def looks_at(point: Floats | None) -> Doing:
        return point is not None and _within(world.gaze_angle(point), _LOOKING, _AWAY)

    def waves() -> Doing:
        return _within(robot.shoulder(side)[2] - robot.hand(side)[0][2], -_WAVE_M, _WAVE_M)

    def reaches() -> Doing:
        shoulder = robot.shoulder(side)
        arm = np.subtract(robot.hand(side)[0], shoulder)
        pointing = _within(angle_between(arm, target.position - shoulder), _POINTING, _ASIDE)
        return pointing and (math.hypot(*arm) > _OUTSTRETCHED_M or None)

    def touches() -> Doing:
        toys = [toy] if isinstance(toy, Toy) else world.physics.toys
        return any((side, each.body) in world.physics.touches for each in toys)

    return {
        "look": ActWatch(lambda: looks_at(target.position), _GLANCE_S),
        "follow": ActWatch(lambda: looks_at(person.looking_at), _GLANCE_S),
        "wave": ActWatch(waves),
        "reach": ActWatch(reaches),
        "touch": ActWatch(touches),
    }[act]


def _within(value: float, near: float, far: float) -> Doing:
    return True if value < near else False if value > far else None
