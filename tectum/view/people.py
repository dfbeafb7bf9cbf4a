"""The people in a recording: their numbers, where they are in its picture, and their turns at talk."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tectum.agents.loop import Step
from tectum.agents.report import Report
from tectum.arrays import Pixels
from tectum.body.geometry import wrapped
from tectum.body.rig import Camera
from tectum.files.turns import SpeechTurn
from tectum.view import panels

_PAUSE_S, _SHORTEST_S = 0.6, 0.3  # a shorter pause does not end a turn, and a shorter turn is not one
_SAME_PLACE, _SURE_VOICE = math.radians(12), 0.2
_DRAWN_PX = 640  # a smaller picture is enlarged, so that the lettering fits


class PersonInFrame(NamedTuple):
    """The box is in the upright video's own pixels, from its top left."""

    person: int
    x: float
    y: float
    width: float
    height: float
    speech: float
    speaking: int


class People:
    """Numbers them from 1, as they first appear. `size` is the video's own columns and rows."""

    def __init__(self, camera: Camera, size: tuple[int, int]) -> None:
        self._camera, self._size = camera, size
        self._numbers: dict[int, int] = {}
        self._places: list[float] = []

    @property
    def count(self) -> int:
        return len(self._numbers) + len(self._places)

    def seen(self, report: Report) -> list[PersonInFrame]:
        (rows, columns), found = self._camera.shape, []
        across, down = self._size[0] / columns, self._size[1] / rows
        for each in report.candidates:
            if each.face and each.box:
                column, row, width, height = each.box
                column = columns - 1 - column if self._camera.mirrored else column
                box = (
                    (column + 0.5 - width / 2) * across,
                    (row + 0.5 - height / 2) * down,
                    width * across,
                    height * down,
                )
                x, y, width, height = (round(value, 1) for value in box)
                number = self._numbers.setdefault(each.identity, len(self._numbers) + 1)
                found.append(
                    PersonInFrame(number, x, y, width, height, each.cues.speech, int(each.cues.speaking))
                )
        return found

    def heard(self, report: Report) -> list[int]:
        """Where there is no picture, each direction that a voice comes from is taken for one person."""
        if report.target is None or report.confidence < _SURE_VOICE:
            return []
        gaps = [abs(wrapped(report.target.azimuth - place)) for place in self._places]
        if min(gaps, default=math.inf) < _SAME_PLACE:
            return [1 + gaps.index(min(gaps))]
        self._places.append(report.target.azimuth)
        return [len(self._places)]

    def draw(self, step: Step) -> Pixels:
        """The recording's picture, with each person's number and a bar for their speech."""
        report = step.report
        assert report is not None
        image = self._camera.unmirror(step.obs["image"])  # which mirrors it back
        picture = panels.resized(image, _DRAWN_PX) if image.shape[1] < _DRAWN_PX else image
        scale = np.divide(picture.shape[1::-1], self._size)
        for each in self.seen(report):
            (left, top), (width, height) = (
                (np.reshape(each[1:5], (2, 2)) * scale).round().astype(int).tolist()
            )
            colour, bottom = panels.SPEAKING if each.speaking else panels.WHITE, top + height
            cv2.rectangle(picture, (left, top), (left + width, bottom), colour, 1 + each.speaking)
            cv2.rectangle(
                picture, (left, bottom + 3), (left + width, bottom + 9), panels.BACKGROUND, cv2.FILLED
            )
            cv2.rectangle(
                picture,
                (left, bottom + 3),
                (left + round(each.speech * width), bottom + 9),
                colour,
                cv2.FILLED,
            )
            row = max(top, 22)
            cv2.rectangle(
                picture, (left, row - 22), (left + 8 + 12 * len(str(each.person)), row), colour, cv2.FILLED
            )
            panels.write(picture, str(each.person), left + 4, row - 6, panels.BACKGROUND)
        panels.write(
            picture,
            f"faces: {report.face_finder}",
            picture.shape[1] - panels.GAP,
            len(picture) - panels.GAP,
            align=1,
        )
        return picture


class TurnTaking:
    """Joins frames of speech into turns."""

    def __init__(self) -> None:
        self._ended: list[SpeechTurn] = []
        self._latest: dict[int, SpeechTurn] = {}

    def add(self, person: int, start_s: float, end_s: float) -> None:
        latest = self._latest.get(person)
        if latest and start_s - latest.end_s < _PAUSE_S:
            start_s = latest.start_s
        elif latest:
            self._ended.append(latest)
        self._latest[person] = SpeechTurn(person, start_s, end_s)

    @property
    def turns(self) -> list[SpeechTurn]:
        """In the order in which they began."""
        turns = (
            turn
            for turn in (*self._ended, *self._latest.values())
            if turn.end_s - turn.start_s >= _SHORTEST_S
        )
        return sorted(turns, key=lambda turn: (turn.start_s, turn.person))
