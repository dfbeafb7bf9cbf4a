"""Opening a real body, and working out its rig."""

import logging
from contextlib import ExitStack, closing

from tectum.body.rig import RIGS, Camera, Rig
from tectum.errors import TectumError
from tectum.files.rigs import RigSource, load_rig
from tectum.hardware.devices.camera import DeskCamera
from tectum.hardware.devices.channel_choice import SIGHT_AND_LOUDNESS, USUAL_PAIR, choose_channels
from tectum.hardware.devices.microphone import PortAudioMicrophones
from tectum.hardware.live import LiveBody
from tectum.hardware.naoqi.link import NaoqiLink
from tectum.hardware.naoqi.motors import NaoMotors
from tectum.hardware.naoqi.senses import NaoCamera, NaoMicrophones
from tectum.hardware.senses import CameraFeed, MicrophoneFeed

_WEBCAM_FOV_DEG = 65
DESK_RIG = Rig(camera=Camera(horizontal_fov_deg=_WEBCAM_FOV_DEG), microphones=USUAL_PAIR)
_RIG_OF_NAOQI = {"2.1": "nao-v5", "2.8": "nao-v6"}

_log = logging.getLogger(__name__)


def connect(
    body: str,
    *,
    rig: RigSource = None,
    camera: int | str | None = None,
    mic: int | str | None = None,
    arms: bool = False,
    audio_port: int = 0,
    every_channel: bool = False,
) -> LiveBody:
    """Open `nao://HOST[:PORT]` or `desktop`. Use the result in a `with` block.

    `camera` and `mic`, by name or number, replace that sense; `mic="none"` does without sound.
    A robot's arms move only with `arms`. It sends its sound to `audio_port`, or to any free port.
    `every_channel` takes the rig's channels on trust, whatever they carry, for testing them.
    """
    is_robot = body.lower().startswith("nao://")
    if not is_robot and body.lower() != "desktop":
        raise TectumError(f"unknown body '{body}': give nao://HOST, nao://HOST:PORT or desktop")
    given = None if rig is None else load_rig(rig)
    with ExitStack() as devices:
        link = devices.enter_context(closing(NaoqiLink(body))) if is_robot else None
        naoqi = _naoqi_version(link) if link else ""
        assumed = given or (_robot_rig(link, naoqi) if link else DESK_RIG)

        eye: CameraFeed
        if link and camera is None:
            eye = NaoCamera(link, assumed.camera.shape[1])
        else:
            eye = devices.enter_context(closing(DeskCamera(camera, assumed.camera.shape[1])))
            if not given:
                assumed = assumed.changed({"camera.horizontal_fov_deg": _WEBCAM_FOV_DEG})
                mounting = "fixed to the robot's head" if link else "level"
                _log.warning(f"Assuming that {eye.name} is {mounting} and sees {_WEBCAM_FOV_DEG}° across.")

        ear: MicrophoneFeed | None = None
        channels: list[int] = []
        if str(mic or "").lower() == "none" or not assumed.channels:
            _log.warning("With no microphone, running on sight alone.")
        elif link and mic is None:
            ear = NaoMicrophones(link, audio_port)
            channels = _robot_channels(link, naoqi, ear, given)
        else:
            wanted = given.microphones if given else USUAL_PAIR
            ear = devices.enter_context(closing(PortAudioMicrophones(mic, wanted)))
            channels = (
                wanted.listed[: ear.channels] if every_channel else choose_channels(ear, given, is_robot)
            )

        is_plain = channels == list(range(len(channels))) and not (channels and assumed.microphones.channels)
        found = {
            "camera.aspect_ratio": eye.aspect_ratio,
            "microphones.positions_m": assumed.microphones.positions_m[: len(channels)],
            "microphones.channels": None if is_plain else channels,
            "joints": assumed.joints if link else None,
            "real": True,
        }
        final = assumed.changed(found, eye.name)
        motors = NaoMotors(link, naoqi, final.joints, arms) if link else None
        return LiveBody(final, eye, ear, motors, devices.pop_all())


def _naoqi_version(link: NaoqiLink) -> str:
    """Such as "2.8". NAOqi on a desktop has no ALSystem, but each module knows the version."""
    full = link.call_if_offered("ALSystem", "systemVersion") or link.call_if_offered("ALMemory", "version")
    return ".".join(str(full or "unknown").split(".")[:2])


def _robot_rig(link: NaoqiLink, naoqi: str) -> Rig:
    if naoqi not in _RIG_OF_NAOQI:
        raise TectumError(
            f"the NAOqi version of {link.name} is {naoqi}, and only 2.1 and 2.8 are known: "
            "to try it anyway, give --rig nao-v5 or nao-v6"
        )
    _log.warning(f"NAOqi {naoqi} answers: using the rig {_RIG_OF_NAOQI[naoqi]}.")
    return RIGS[_RIG_OF_NAOQI[naoqi]]


def _robot_channels(link: NaoqiLink, naoqi: str, ear: MicrophoneFeed, given: Rig | None) -> list[int]:
    if given:
        return given.microphones.channels_of(link.name, ear.channels)
    if naoqi == "2.1" and link.call_if_offered("ALRobotModel", "_getMicrophoneConfig") == 0:
        _log.warning(f"This head has the older, V4 microphones: {SIGHT_AND_LOUDNESS}. --rig can place them.")
        return [0]
    return list(range(ear.channels))
