"""NAO's top camera and four microphones."""

import ast
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tectum.body.rig import IMAGE_WIDTH
from tectum.errors import TectumError
from tectum.hardware.naoqi.link import NaoqiLink, RefusedError, RobotClock
from tectum.hardware.senses import CameraFeed, MicrophoneFeed

CLIENT = "Tectum"  # the name under which the robot knows this program
_TOP_CAMERA, _QVGA, _VGA, _RGB, _FRAME_RATE = 0, 1, 2, 11, 30
_RATE, _CHANNELS, _ALL_CHANNELS, _INTERLEAVED = 48_000, 4, 0, 0
_SUBSCRIBE_S = 10.0  # through NAOqi 2.8's gateway, a new service can take seconds to appear


class NaoCamera(CameraFeed):
    def __init__(self, link: NaoqiLink, width_px: int) -> None:
        super().__init__(f"the camera of {link.name}", "another program may have taken it; restart the robot")
        self._link, self._clock = link, RobotClock(link, link.sound_clock)
        self._handle, self._size = "", _VGA if width_px > IMAGE_WIDTH else _QVGA
        self._stamp_s = 0.0
        self._receiving = threading.Lock()
        # Handles outlive a client that crashed, and the robot gives each name only six.
        for handle in link.call("ALVideoDevice", "getSubscribers"):
            if handle.rstrip("0123456789").rstrip("_") == CLIENT:
                link.call_if_offered("ALVideoDevice", "unsubscribe", handle)

    def start(self) -> None:
        link = self._link
        if not self._handle:
            self._handle = link.call(
                "ALVideoDevice", "subscribeCamera", CLIENT, _TOP_CAMERA, self._size, _RGB, _FRAME_RATE
            )
            if not self._handle:
                raise TectumError(f"{link.name} has no camera handle to give: restart the robot")
            link.on_close(lambda: link.call("ALVideoDevice", "unsubscribe", self._handle))
            link.poll(0.03, self._receive, "ALVideoDevice", "getImageRemote", self._handle)
        super().start()

    def _receive(self, frame: Sequence[Any] | None, _: float) -> None:
        if not frame:  # the robot sends a null frame now and then
            return
        width, height, layers, _, seconds, microseconds, pixels = frame[:7]
        stamp_s = seconds + microseconds / 1e6
        with self._receiving:
            is_repeat_or_overtaken = 0 <= self._stamp_s - stamp_s < 1
            if is_repeat_or_overtaken or layers != 3:
                return
            self._stamp_s = stamp_s
            image = np.frombuffer(_raw(pixels, height * width * 3), np.uint8).reshape(height, width, 3)
            self.put(image, self._clock.local(stamp_s))


class NaoMicrophones(MicrophoneFeed):
    """The robot delivers sound by calling this computer, at `port` if it makes its own connection."""

    def __init__(self, link: NaoqiLink, port: int) -> None:
        endpoint = f"tcp://{link.local_address()}:{port}"
        advice = (
            "the robot must be able to call this computer, which a firewall, container or virtual machine "
            "can prevent. Open a port and give it with --audio-port; --mic none runs without sound"
        )
        super().__init__(f"the microphones of {link.name}", advice, _CHANNELS, _RATE)
        self._link, self._clock = link, link.sound_clock
        self._subscribed = False
        self._stamp_s: float | None = None
        try:
            link.service("ALAudioDevice")
        except RefusedError:
            raise TectumError(f"{link.name} has no ALAudioDevice; --mic none runs without sound") from None
        self._clear_stale()
        try:
            link.session.listen(endpoint)
        except RuntimeError as error:
            raise TectumError(f"cannot listen for the robot's sound at {endpoint}: {error}") from None
        registering = link.session.registerService(CLIENT, _Receiver(self._receive), _async=True)
        link.result(registering, "this program's sound service")  # it goes when the session closes
        link.call("ALAudioDevice", "setClientPreferences", CLIENT, _RATE, _ALL_CHANNELS, _INTERLEAVED)

    def start(self) -> None:
        if not self._subscribed:
            self._subscribe()
            self._subscribed = True
            self._link.on_close(lambda: self._link.call_if_offered("ALAudioDevice", "unsubscribe", CLIENT))
        super().start()

    def _clear_stale(self) -> None:
        link = self._link
        link.call_if_offered("ALAudioDevice", "unsubscribe", CLIENT)
        for service in link.result(link.session.services(_async=True), "to list its services"):
            if service["name"] == CLIENT:
                link.result(link.session.unregisterService(service["serviceId"], _async=True), "to forget us")

    def _subscribe(self) -> None:
        deadline_s = time.monotonic() + _SUBSCRIBE_S
        while True:
            try:
                self._link.call("ALAudioDevice", "subscribe", CLIENT)
                return
            except RefusedError as error:
                if time.monotonic() > deadline_s:
                    raise TectumError(f"no sound can come: {error}; {self._advice}") from None
                time.sleep(0.2)

    def _receive(self, channels: int, frames: int, stamp: Sequence[int], buffer: bytearray | str) -> None:
        if channels != _CHANNELS:
            return
        block = np.frombuffer(_raw(buffer, 2 * channels * frames), "<i2").reshape(frames, channels)
        stamp_s, block_s = stamp[0] + stamp[1] / 1e6, frames / _RATE
        # Stamps jitter, but sound is lost only in whole blocks.
        lost = 0 if self._stamp_s is None else round((stamp_s - self._stamp_s) / block_s) - 1
        self._stamp_s = stamp_s
        self.put(block / np.float32(32768), self._clock.local(stamp_s), max(lost, 0) * block_s)


class _Receiver:
    """qi exposes every method of a service, so this has only the one."""

    def __init__(self, receive: Callable[[int, int, Sequence[int], Any], None]) -> None:
        self._receive = [receive]  # in a list, where qi does not see it

    def processRemote(self, channels: int, frames: int, stamp: Sequence[int], buffer: Any) -> None:
        self._receive[0](channels, frames, stamp, buffer)


def _raw(buffer: bytearray | str, size: int) -> bytes:
    """A robot sends bytes. From a Python peer, qi delivers them as text, or else as their repr."""
    if not isinstance(buffer, str):
        return bytes(buffer)
    encoded = buffer.encode()
    return encoded if len(encoded) == size else bytes(ast.literal_eval(buffer))
