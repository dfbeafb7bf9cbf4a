"""A scene: what a scene file can say.

Places are in metres from the floor under the robot's neck, with x forward, y left and z up.
"""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from tectum.body.rig import MAX_MICROPHONES, Position
from tectum.envs.scenes.responses import MAX_RESPONSES, ROBOT, SPEAKER, Response
from tectum.envs.scenes.values import (
    MAX_DURATION_S,
    MAX_ROOM_M,
    Azimuth,
    Distance,
    Elevation,
    File,
    Height,
    Landmarks,
    Length,
    Level,
    Name,
    OneOrMore,
    Ordered,
    Pause,
    Point,
    Range,
    Rgb,
    Seconds,
    ShapeName,
    Share,
    Side,
    Size,
    UpAxis,
    VoiceName,
    repeated,
)
from tectum.envs.voices import SHIPPED, VOICES, WORDS
from tectum.errors import TectumError, unknown
from tectum.settings import AnyCase, Settings

MAX_TALKERS, MAX_OBJECTS, MAX_TOYS, MAX_TURNS = 32, 200, 50, 2000
POLAR_KEYS = ("azimuth_deg", "elevation_deg", "distance_m")


class Room(Settings):
    size_m: tuple[Side, Side, Side] | None = None  # left out: large enough for what the scene holds
    rt60_s: float = Field(0.4, ge=0, le=3)
    furniture: bool = True
    clutter: int = Field(5, ge=0, le=30)  # things of a head's size and shape
    posters: int = Field(1, ge=0, le=8)  # of a face
    saturation: Share = 1.0  # of the walls, furniture and clothes


class Light(Settings):
    brightness: float = Field(1.0, ge=0, le=3)
    colour: Rgb = (255, 255, 255)
    position_m: Point | None = None  # left out: under the ceiling, near the robot


class Loudness(Settings):
    """Decibels relative to speech from the talkers' mean distance, or "off"."""

    fan_db: Level = -10.0
    motor_db: Level = None
    room_db: Level = -30.0


class Sensor(Settings):
    noise: float = Field(2.0, ge=0, le=30)  # standard deviation at mid grey, in levels of 255
    grey: bool = False
    prism_deg: float = Field(0.0, ge=-45, le=45)  # things appear this much further to the left


class Mounting(Settings):
    posture: Annotated[Literal["stand", "sit"], AnyCase] = "stand"
    table_height_m: float = Field(0.75, ge=0, le=2)
    from_corner_m: tuple[Size, Size] | None = None  # from the wall behind and the wall to the right
    microphone_scale: float = Field(1.0, ge=0.25, le=4)  # their true spread over the rig's
    microphones_m: tuple[Position, ...] | None = Field(None, max_length=MAX_MICROPHONES)  # their true places


class Tray(Settings):
    """It stands on the table before the robot, if any toy is `on_tray`."""

    size_m: Annotated[tuple[Size, Size], repeated(2)] = (0.15, 0.18)  # depth and width
    ahead_m: float = Field(0.125, ge=0.07, le=1)  # from the neck to its near edge
    height_m: float | None = Field(None, ge=0.01, le=1)  # above the table; left out, just under the shoulders


class LinkTiming(Settings):
    frames_per_s: float = Field(25.0, ge=0.5, le=240)
    audio_block_ms: float = Field(40.0, ge=1, le=1000)
    delay_ms: float = Field(0.0, ge=0, le=2000)  # there and back


class Turns(Settings):
    length_s: Annotated[tuple[Length, Length], Range, Ordered] = (2.0, 5.0)
    pause_s: Annotated[tuple[Pause, Pause], Range, Ordered] = (0.3, 1.0)  # below 0, turns overlap

    @model_validator(mode="after")
    def _overlap_is_short(self) -> Self:
        if -self.pause_s[0] > self.length_s[0] / 2:
            raise TectumError("turns may overlap (a negative pause_s) by at most half the shortest length_s")
        return self


class Crowd(Settings):
    """Talkers drawn from the seed. Each range is [least, most], or one number."""

    count: int = Field(3, ge=0, le=MAX_TALKERS)
    walking: int = Field(0, ge=0, le=MAX_TALKERS)
    radios: int = Field(0, ge=0, le=8)
    azimuth_deg: Annotated[tuple[Azimuth, Azimuth], Range, Ordered] = (-100.0, 100.0)
    elevation_deg: Annotated[tuple[Elevation, Elevation], Range, Ordered] = (-15.0, 20.0)
    distance_m: Annotated[tuple[Distance, Distance], Range, Ordered] = (1.0, 2.5)
    height_m: Annotated[tuple[Height, Height], Range, Ordered] | None = None  # in place of elevation_deg
    apart_deg: float = Field(25.0, ge=0, le=180)
    skin_tone: Annotated[tuple[Share, Share], Range, Ordered] = (0.0, 1.0)
    facing: Annotated[Literal["robot", "each other"], AnyCase] = "robot"
    gestures_per_min: float = Field(0.0, ge=0, le=120)  # nods, smiles and chewing, of anyone who is silent

    @property
    def span_deg(self) -> float:
        """From the first talker to the last, who must also be apart behind the robot."""
        return min(self.azimuth_deg[1] - self.azimuth_deg[0], 360 - self.apart_deg)


class ScenePlace(Settings):
    """A position, or a direction and distance from the camera."""

    position_m: Point | None = None
    azimuth_deg: Azimuth | None = None
    elevation_deg: Elevation | None = None
    distance_m: Annotated[float, Field(ge=0.05, le=MAX_ROOM_M)] | None = None

    needs_place: ClassVar[bool] = True

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.position_m and self._polar) or (self.needs_place and not self.placed):
            raise TectumError("give either position_m, or any of azimuth_deg, elevation_deg and distance_m")
        return self

    @property
    def _polar(self) -> bool:
        return any(getattr(self, key) is not None for key in POLAR_KEYS)

    @property
    def placed(self) -> bool:
        return self._polar or self.position_m is not None


class Waypoint(ScenePlace):
    time_s: Seconds


class Speaker(ScenePlace):
    """A loudspeaker, and what it has in common with a talker."""

    voice: VoiceName | None = None
    level_db: float = Field(0.0, ge=-60, le=20)
    turns_s: tuple[Annotated[tuple[Seconds, Seconds], Ordered], ...] | None = Field(
        None, max_length=MAX_TURNS
    )

    @model_validator(mode="after")
    def _turns_follow_each_other(self) -> Self:
        for earlier, later in pairwise(sorted(self.turns_s or ())):
            if later[0] < earlier[1]:
                raise TectumError(f"turns_s {list(earlier)} and {list(later)} overlap")
        return self


class Talker(Speaker):
    """One with no place gets a seat among the crowd."""

    needs_place: ClassVar[bool] = False
    face: int | None = Field(None, ge=0)  # the same number gives the same person in every episode
    skin_tone: Share | None = None
    portrait: File | None = None
    landmarks: Landmarks | None = None  # in the portrait; left out, they are searched for
    path: tuple[Waypoint, ...] = Field((), max_length=MAX_TURNS)
    name: Name | None = None
    looks_at: Annotated[tuple[Name, ...], OneOrMore] = Field((ROBOT,), min_length=1, max_length=MAX_OBJECTS)
    look_s: Annotated[tuple[Length, Length], Range, Ordered] = (2.0, 4.0)  # at each of those
    responses: tuple[Response, ...] = Field((), max_length=MAX_RESPONSES)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        times = [0, *(waypoint.time_s for waypoint in self.path)]
        if any(later <= earlier for earlier, later in pairwise(times)):
            raise TectumError("each time_s on a path must be above 0 and later than the one before")
        if self.path and not self.placed:
            raise TectumError("a talker with a path needs a place to start from")
        if self.voice and self.voice not in VOICES and any(each.word in WORDS for each in self.responses):
            raise TectumError("a talker whose voice is a sound file needs a sound file for each word too")
        return self


class Object(ScenePlace):
    shape: ShapeName | None = None
    file: File | None = None  # a Wavefront OBJ
    up: UpAxis = "y"  # in that file
    size_m: Annotated[tuple[Size, Size, Size], repeated(3)] | None = None  # depth, width, height
    colour: Rgb | None = None  # also what shows through a picture
    picture: File | None = None
    yaw_deg: float | None = Field(None, ge=-360, le=360)  # left out: it faces the robot
    tilt_deg: float = Field(0.0, ge=-360, le=360)
    name: Name | None = None
    hanging: bool = False
    on_tray: bool = False  # it lies there, straight above or below its place
    mass_kg: float = Field(0.03, ge=0.002, le=2)
    rattles: bool = True

    @property
    def is_toy(self) -> bool:
        """Whether it has mass and collides. Other objects stay where they are put."""
        return self.hanging or self.on_tray

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.shape is None) == (self.file is None):
            raise TectumError("give either shape or file")
        if self.hanging and self.on_tray:
            raise TectumError("a toy is either hanging or on_tray")
        if not self.is_toy and (self.mass_kg != 0.03 or not self.rattles):
            raise TectumError("mass_kg and rattles are for a toy: set hanging or on_tray")
        return self


class Scene(Settings):
    """A checked scene file. `load_scene` makes one."""

    duration_s: float = Field(30.0, ge=0.04, le=MAX_DURATION_S)
    room: Room = Room()
    light: Light = Light()
    noise: Loudness = Loudness()
    camera: Sensor = Sensor()
    robot: Mounting = Mounting()
    tray: Tray = Tray()
    link: LinkTiming = LinkTiming()
    crowd: Crowd = Crowd()
    turns: Turns = Turns()
    talkers: tuple[Talker, ...] = Field((), max_length=MAX_TALKERS)
    loudspeakers: tuple[Speaker, ...] = Field((), max_length=MAX_TALKERS)
    objects: tuple[Object, ...] = Field((), max_length=MAX_OBJECTS)

    @model_validator(mode="after")
    def _crowd_fits(self) -> Self:
        crowd, count = self.crowd, self.drawn_count
        if crowd.count + len(self.talkers) > MAX_TALKERS:
            raise TectumError(f"crowd.count and talkers together are over the limit of {MAX_TALKERS}")
        if crowd.walking > count:
            raise TectumError(f"crowd.walking is {crowd.walking}, but the crowd has only {count}")
        if (count - 1) * crowd.apart_deg > crowd.span_deg:
            raise TectumError(
                f"crowd: {count} talkers cannot be {crowd.apart_deg:g}° apart (apart_deg) "
                f"within azimuth_deg {list(crowd.azimuth_deg)}"
            )
        return self

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        objects = {entry.name: entry for entry in self.objects if entry.name}
        given = [each.name for each in self.talkers] + [each.name for each in self.objects]
        names = [ROBOT, SPEAKER, *filter(None, given)]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise TectumError(f"the name '{twice}' is taken: give each talker and object its own")
        if sum(entry.is_toy for entry in self.objects) > MAX_TOYS:
            raise TectumError(f"the scene has more toys than the limit of {MAX_TOYS}")
        for index, talker in enumerate(self.talkers):
            others = [name for name in names if name != talker.name]
            for name in talker.looks_at:
                if name not in others:
                    raise TectumError(f"talkers[{index}].looks_at: {unknown('name', name, others)}")
            for number, response in enumerate(talker.responses):
                key = f"talkers[{index}].responses[{number}]"
                for name in filter(None, (response.toy, response.show)):
                    if name not in objects:
                        raise TectumError(f"{key}: {unknown('object', name, objects)}")
                if response.to == "touch" and response.toy and not objects[response.toy].is_toy:
                    raise TectumError(f"{key}: '{response.toy}' cannot be touched: set hanging or on_tray")
                if response.to == "follow" and set(talker.looks_at) == {ROBOT}:
                    raise TectumError(f"{key}: there is no look to follow: give looks_at")
        return self

    @property
    def words(self) -> set[str]:
        """Those that talkers say in their responses."""
        return {each.word for talker in self.talkers for each in talker.responses if each.word}

    @property
    def drawn_count(self) -> int:
        """How many talkers are placed by the seed."""
        return self.crowd.count + sum(not talker.placed for talker in self.talkers)

    @property
    def files(self) -> list[Path]:
        """The pictures, models and voices that it names."""
        paths = [talker.portrait for talker in self.talkers]
        paths += [path for entry in self.objects for path in (entry.file, entry.picture)]
        sounds = [*(speaker.voice for speaker in (*self.talkers, *self.loudspeakers)), *sorted(self.words)]
        return [*filter(None, paths), *(Path(name) for name in sounds if name and name not in SHIPPED)]
