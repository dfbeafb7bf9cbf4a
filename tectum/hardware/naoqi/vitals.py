"""What a NAO reports of itself: falls, autonomous life, its motors' heat and its battery."""

import logging
import math
from collections.abc import Sequence

import numpy as np

from tectum.arrays import Floats
from tectum.hardware.naoqi.link import NaoqiLink, sensor_key

LOW_BATTERY = 0.2
HOT_C, COOLED_C = 75.0, 65.0
TILT_KEYS = [sensor_key(f"InertialSensor/Angle{axis}") for axis in "XY"]

_TOPPLED_RAD = math.radians(50)  # from how the torso was at the start
_WATCH_S = 0.2

_log = logging.getLogger(__name__)


def fall_events(naoqi: str) -> list[str]:
    """What the fall manager raises as it starts, and as it ends."""
    return ["robotIsFalling" if naoqi.startswith("2.1") else "ALMotion/RobotIsFalling", "robotHasFallen"]


def is_alive(link: NaoqiLink) -> bool:
    return link.call_if_offered("ALAutonomousLife", "getState") not in (None, "disabled")


class Vitals:
    """Kept up to date in the background. A fall, life or a hot leg is remembered even if it passes."""

    def __init__(self, link: NaoqiLink, naoqi: str, driven: list[str], legs: list[str]) -> None:
        self.fallen = self.alive = False
        self.hot_leg: str | None = None
        self.cooling = False  # while a driven motor is hot
        self._link, self._driven, self._legs = link, driven, legs
        self._battery_low = False
        self._first_up: Floats | None = None
        self._keys = [sensor_key("Battery/Charge"), *TILT_KEYS]
        for joint in *driven, *legs:
            self._keys += [sensor_key(f"{joint}/Temperature", item) for item in ("Value", "Status")]
        for event in fall_events(naoqi):  # before the first reading, so that no fall comes between them
            link.subscribe(event, self._note_fall)
        if link.call_if_offered("ALAutonomousLife", "getState"):
            link.poll(_WATCH_S, self._note_life, "ALAutonomousLife", "getState")
        self.refresh()
        link.poll(_WATCH_S, self._note_sensors, "ALMemory", "getListData", self._keys)

    def refresh(self) -> None:
        """Ask now, and wait for the answers."""
        self.alive |= is_alive(self._link)
        self._note_sensors(self._link.call("ALMemory", "getListData", self._keys))

    def _note_life(self, state: str, _: float) -> None:
        self.alive |= state != "disabled"

    def _note_fall(self, _: object) -> None:
        self.fallen = True

    def _note_sensors(self, readings: Sequence[float | None], _: float = 0) -> None:
        battery, roll, pitch, *motors = readings
        if battery is not None and battery < LOW_BATTERY and not self._battery_low:
            self._battery_low = True
            _log.warning(f"The robot's battery is low ({battery:.0%}): plug it in.")
        if roll is not None and pitch is not None:
            self._note_tilt(roll, pitch)
        driven, legs = np.split(
            np.array([value or 0.0 for value in motors]).reshape(-1, 2), [len(self._driven)]
        )
        self.hot_leg = self.hot_leg or _hot_motor(self._legs, legs, HOT_C)
        hot = _hot_motor(self._driven, driven, COOLED_C if self.cooling else HOT_C)
        was_cooling, self.cooling = self.cooling, bool(hot)
        if self.cooling != was_cooling:
            _log.warning(
                f"{hot}: resting until it cools." if hot else "The motors have cooled: moving again."
            )

    def _note_tilt(self, roll: float, pitch: float) -> None:
        """The fall manager guards only a robot on its feet, and a seated one can topple too."""
        up = np.array([-math.sin(pitch), math.sin(roll) * math.cos(pitch), math.cos(roll) * math.cos(pitch)])
        if self._first_up is None:
            self._first_up = up
        if up @ self._first_up < math.cos(_TOPPLED_RAD):
            self.fallen = True


def _hot_motor(joints: list[str], readings: Floats, limit_c: float) -> str | None:
    """Names the hottest motor that is past the limit, or that the robot itself calls hot."""
    hot = [
        (heat, joint)
        for joint, (heat, status) in zip(joints, readings, strict=True)
        if status or heat >= limit_c
    ]
    return f"{max(hot)[1]} is hot ({max(hot)[0]:.0f} °C)" if hot else None
