"""One episode's room, robot, people and sound, in the words that tasks use."""

import math
from typing import TypeVar

import numpy as np

from tectum.arrays import Floats, Pixels
from tectum.body import nao
from tectum.body.base import PAT_STEPS
from tectum.body.geometry import angle_between
from tectum.body.observation import HEAD_TOUCH, LEFT_HAND, STEP_S, STEP_SAMPLES
from tectum.body.rig import Rig
from tectum.body.robot_model import within_limits
from tectum.envs.acoustics.noise import NoiseLevels
from tectum.envs.acoustics.rattle import Rattle
from tectum.envs.acoustics.soundscape import Soundscape
from tectum.envs.acoustics.sources import Source
from tectum.envs.contact.physics import Physics
from tectum.envs.contact.toys import HangingToy, LooseToy
from tectum.envs.decor.furniture import table_top
from tectum.envs.decor.shapes import shape_model
from tectum.envs.graphics.mesh import Model, Vector
from tectum.envs.graphics.rigid import RigidModel, quaternion
from tectum.envs.graphics.stage import RoomStage
from tectum.envs.graphics.textures import Colour
from tectum.envs.people.face import AnimatedFace, Portrait
from tectum.envs.people.looks import Looks
from tectum.envs.people.person import Person
from tectum.envs.robot.bullet import Client
from tectum.envs.robot.camera import SimulatedCamera
from tectum.envs.robot.link import Commands, Pictures, Sensed, Sounds
from tectum.envs.robot.nao import Robot
from tectum.envs.robot.shell import POSTURES
from tectum.envs.scenes.format import Mounting
from tectum.envs.scenes.layout import Layout, facing_robot
from tectum.errors import TectumError

SENSOR_NOISE_DB = -45.0
_UNHIDDEN = 0.25  # of a ball's outline: as much as shows when its centre is in a corner of the picture

_Toy = TypeVar("_Toy", HangingToy, LooseToy)


def true_microphones(rig: Rig, mounting: Mounting) -> Floats:
    """Where the microphones are in the head's frame, which may not be where the rig says."""
    stated = mounting.microphones_m
    if stated is not None and len(stated) != rig.channels:
        raise TectumError(
            f"robot.microphones_m lists {len(stated)} microphones, but the rig has {rig.channels}"
        )
    positions = np.array(rig.microphones.positions_m if stated is None else stated).reshape(-1, 3)
    centre = positions.sum(axis=0) / max(rig.channels, 1)
    scaled: Floats = centre + (positions - centre) * mounting.microphone_scale
    return scaled


class World:
    """Places are in metres from the floor under the robot's neck, and angles in radians.

    A task may set `touch`, which stays until it is set again, and `held_head`: a yaw and pitch that
    the neck's motors then keep to, whatever the action.
    """

    def __init__(self, client: Client, layout: Layout, rig: Rig, rng: np.random.Generator) -> None:
        scene = self.scene = layout.scene
        self.layout, self.place = layout, layout.place
        self._rng, sight, hearing = rng.spawn(3)
        lamp = scene.light.position_m or (0.3, 0.4, layout.high[2] - 0.5)
        self.stage = RoomStage(client, lamp, np.array(scene.light.colour) / 255 * scene.light.brightness)
        self.physics = Physics(client, layout.low, layout.high)
        self.physics.add_boxes([table_top(scene.robot.table_height_m)])
        self.robot = Robot(self.stage, rig, scene.robot.table_height_m, POSTURES[scene.robot.posture])
        self.camera = SimulatedCamera(rig.camera, scene.camera, sight)
        self.view = self.camera.view_from(self.robot.neck, self.robot.head_rotation)
        self.steps = self.pats = 0
        self.touch = np.zeros(3, np.float32)
        self.held_head: tuple[float, float] | None = None
        self.people: list[Person] = []
        self.sources: list[Source] = []  # the people too
        self._patted_step = -PAT_STEPS - 1
        self._in_hands: list[RigidModel | None] = [None, None]

        noise = NoiseLevels(scene.noise.fan_db, scene.noise.motor_db, scene.noise.room_db, SENSOR_NOISE_DB)
        self._soundscape = Soundscape(
            layout.high - layout.low, scene.room.rt60_s, true_microphones(rig, scene.robot),
            layout.neck - layout.low, noise, hearing, layout.speech_distance_m,
        )  # fmt: skip
        self._commands = Commands(scene.link, self.robot.angles)
        self._pictures = Pictures(scene.link)
        self._sounds = Sounds(scene.link, rig.channels, self.robot.head_pose)

    @property
    def time_s(self) -> float:
        """Since the episode began."""
        return self.steps * STEP_S

    @property
    def felt(self) -> Floats:
        """`touch`, with any pat and whatever the hands have met."""
        felt = self.touch.copy()
        felt[HEAD_TOUCH] = max(felt[HEAD_TOUCH], self.steps - self._patted_step <= PAT_STEPS)
        for side, _ in self.physics.touches:
            felt[LEFT_HAND + side] = 1
        return felt

    def pat(self) -> None:
        """Pat the robot's head, from the coming step."""
        self._patted_step, self.pats = self.steps, self.pats + 1

    def add_person(
        self,
        place: Vector,
        face: int,
        skin_tone: float | None = None,
        female: bool | None = None,
        portrait: Portrait | None = None,
    ) -> Person:
        """`place` is the head's. The same `face` number gives the same looks."""
        looks = Looks.draw(face, skin_tone, female, self.scene.room.saturation)
        person = Person(
            self.stage,
            AnimatedFace(looks, portrait),
            place,
            self.layout.eye,
            self._rng.spawn(1)[0],
            self.scene.crowd.gestures_per_min,
        )
        self.people.append(person)
        self.sources.append(person)
        return person

    def add_sound(self, place: Vector) -> Source:
        """A source that cannot be seen."""
        self.sources.append(Source(np.array(place)))
        return self.sources[-1]

    def add_toy(
        self, kind: type[_Toy], models: list[Model], mass_kg: float = 0.03, rattles: bool = True
    ) -> _Toy:
        """A `HangingToy` or a `LooseToy`, which must then be given a `place`."""
        rattle = Rattle(self._rng.spawn(1)[0]) if rattles else None
        self.sources += [rattle] if rattle else []
        return self.physics.add_toy(lambda: kind(self.stage, models, mass_kg, rattle))

    def add_shape(
        self, name: str, colour: Colour, size: float, place: Vector, tilt: float = 0.0
    ) -> RigidModel:
        """One of `shapes.OUTLINES` or `shapes.SOLIDS`, facing the robot."""
        thing = self.stage.add(shape_model(name, colour, size))
        self.present(thing, place, tilt)
        return thing

    def present(self, thing: RigidModel, place: Vector, tilt: float = 0.0, turn: float = 0.0) -> None:
        """Move a thing, facing the robot but for `turn`, and tilted about the line between them."""
        looking_down = math.atan2(place[2] - self.layout.eye[2], math.hypot(place[0], place[1]))
        thing.place(place, quaternion(facing_robot(place) + turn, looking_down, tilt))

    def remove(self, thing: RigidModel) -> None:
        """Take a thing out of the room, and out of any hand that holds it."""
        for side, held in enumerate(self._in_hands):
            if held is thing:
                self.put_in_hand(None, side)
        self.stage.remove(thing)

    def put_in_hand(self, thing: RigidModel | None, side: int) -> None:
        """The left (0) or right (1) hand carries this thing and feels it. None empties the hand."""
        if not len(self.robot.angles):
            raise TectumError("a rig with no joints has no hand to hold anything")
        self._in_hands[side] = thing
        self.touch[LEFT_HAND + side] = thing is not None
        self._carry()

    def gaze_angle(self, point: Vector) -> float:
        """From the camera's axis, as any prism bends it, to a point."""
        return angle_between(self.view.rotation[:, 0], point - self.view.origin)

    def in_view(self, point: Vector) -> bool:
        """Whether a point is within the picture's frame, hidden or not."""
        return self.view.pixel_of(point) is not None

    def pixels_seen(self, thing: RigidModel) -> int:
        """How many pixels show the thing, in the last picture that the camera took."""
        return int(np.count_nonzero(self.drawing.silhouette(thing)))

    def sees(self, ball: RigidModel, centre: Floats, radius_m: float) -> bool:
        """Whether a ball's centre is in the picture, and the ball is not hidden."""
        radius_px = self.view.focal_px * radius_m / math.dist(centre, self.view.origin)
        return self.in_view(centre) and self.pixels_seen(ball) >= _UNHIDDEN * math.pi * radius_px**2

    def advance(self, targets: Floats) -> None:
        """Run the motors for a step towards these joint angles."""
        latest, earlier, earlier_share = self._commands.send(targets)
        if self.held_head and len(targets):
            latest, earlier = (
                within_limits(nao.Nao(), np.concatenate([self.held_head, angles[nao.ARMS]]))
                for angles in (latest, earlier)
            )
        self.robot.drive(latest, earlier, earlier_share)
        self.physics.step(self.robot)
        self.robot.sense()
        self.view = self.camera.view_from(self.robot.neck, self.robot.head_rotation)
        self._carry()
        self.steps += 1

    def sense(self) -> tuple[Sensed, Sensed]:
        """Let everyone move and speak up to now. Returns the picture and sound that reach the agent."""
        dry = np.zeros((len(self.sources), STEP_SAMPLES), np.float32)
        for source, sound in zip(self.sources, dry, strict=True):
            source.advance(self.time_s, sound)
        positions = np.array([source.position for source in self.sources]).reshape(-1, 3) - self.layout.low
        heard = self._soundscape.step(dry, positions, self.robot.head_rotation, self.robot.head_speed)
        pose = self.robot.head_pose
        return self._pictures.receive(self.steps, pose, self._take_picture), self._sounds.receive(heard, pose)

    def _take_picture(self) -> Pixels:
        self.drawing = self.stage.draw(self.view, without=[self.robot.head])
        return self.camera.expose(self.drawing.picture)

    def _carry(self) -> None:
        for side, thing in enumerate(self._in_hands):
            if thing:
                thing.place(*self.robot.hand(side))
