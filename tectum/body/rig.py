"""A rig: the camera, microphones and joints that a body has."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tectum.arrays import Pixels
from tectum.body import nao
from tectum.body.robot_model import RobotModel
from tectum.errors import TectumError
from tectum.settings import Settings

IMAGE_WIDTH, MAX_IMAGE_WIDTH = 320, 1920
MAX_MICROPHONES = 16
MAX_CHANNELS = 64  # of a device or a file

_Metres = Annotated[float, Field(ge=-10, le=10)]
_Channel = Annotated[int, Field(ge=0, lt=MAX_CHANNELS)]
Position = tuple[_Metres, _Metres, _Metres]


class Camera(Settings):
    """A pinhole camera, fixed to the head if there is one."""

    horizontal_fov_deg: float = Field(ge=10, le=150)
    aspect_ratio: float = Field(4 / 3, ge=0.25, le=4)  # width over height
    position_m: Position = (0.0, 0.0, 0.0)
    tilt_deg: float = Field(0.0, ge=-90, le=90)  # positive looks down, as head pitch does
    mirrored: bool = False  # the device or file swaps left and right, which a real body undoes
    width_px: int | None = Field(None, ge=IMAGE_WIDTH, le=MAX_IMAGE_WIDTH)  # left out: 320, or a file's own

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns of obs["image"]."""
        width = self.width_px or IMAGE_WIDTH
        return round(width / self.aspect_ratio), width

    @property
    def focal_px(self) -> float:
        """The focal length, in pixels of obs["image"]."""
        return (self.width_px or IMAGE_WIDTH) / 2 / math.tan(math.radians(self.horizontal_fov_deg) / 2)

    def unmirror(self, image: Pixels) -> Pixels:
        """A copy of a device's or file's picture, with left and right as they are in the room."""
        return (image[:, ::-1] if self.mirrored else image).copy()


class Microphones(Settings):
    """Where each row of obs["audio"] is heard, and which channel of a device or file carries it."""

    positions_m: tuple[Position, ...] = Field((), max_length=MAX_MICROPHONES)
    channels: tuple[_Channel, ...] | None = None

    @model_validator(mode="after")
    def _one_channel_each(self) -> Self:
        count = len(self.positions_m)
        if self.channels is not None and not len(self.channels) == len(set(self.channels)) == count:
            raise TectumError(
                f"channels must list a different channel for each of the {count} positions_m, "
                f"not {list(self.channels)!s:.80}"
            )
        return self

    @property
    def listed(self) -> list[int]:
        """Each microphone's channel: without `channels`, the first ones in order."""
        return list(self.channels or range(len(self.positions_m)))

    def channels_of(self, source: object, offered: int) -> list[int]:
        """The channels to read from a device or file that has `offered` of them."""
        count = len(self.positions_m)
        if self.channels is None and offered != count:
            raise TectumError(
                f"{source} has {offered} sound channel(s), but the rig has {count} microphone(s): the rig's "
                "microphones.channels must give each microphone a channel of its own, counting from 0"
            )
        if self.channels and max(self.channels) >= offered:
            raise TectumError(
                f"the rig's microphones.channels names channel {max(self.channels)}, "
                f"but {source} has {offered} sound channel(s), counted from 0"
            )
        return self.listed


class Joints(Settings):
    """Which robot's joints a body has, and how fast they may move."""

    model: Literal["nao"] = "nao"
    speed_fraction: float = Field(0.5, gt=0, le=1)  # of each joint's top speed


class Rig(Settings):
    """The camera, microphones and joints of a body. `load_rig` reads one."""

    camera: Camera
    microphones: Microphones = Microphones()
    joints: Joints | None = None
    real: bool = False  # each body sets it: true for devices and files, and false in the simulator

    @property
    def channels(self) -> int:
        """The number of microphones, and so of rows in obs["audio"]."""
        return len(self.microphones.positions_m)

    @property
    def robot(self) -> RobotModel | None:
        """The model of its joints, if it has any."""
        return nao.Nao() if self.joints else None

    @property
    def joint_count(self) -> int:
        """The length of an action, and of obs["joints"]."""
        return len(self.robot.joints) if self.robot else 0

    def same_body(self, other: "Rig") -> bool:
        """Whether both give the same observations: a body undoes mirroring and picks channels itself."""
        undone = {"camera.mirrored": False, "microphones.channels": None}
        return self.changed(undone) == other.changed(undone)


def _nao(horizontal_fov_deg: float) -> Rig:
    return Rig(
        camera=Camera(
            horizontal_fov_deg=horizontal_fov_deg, position_m=nao.CAMERA_M, tilt_deg=nao.CAMERA_TILT_DEG
        ),
        microphones=Microphones(positions_m=nao.MICROPHONES_M),
        joints=Joints(),
    )


RIGS = {"nao-v5": _nao(60.9), "nao-v6": _nao(56.3)}
DEFAULT_RIG = "nao-v6"
