"""Keeping the list of objects. One is found by its motion, by its even colour, or because it is sought."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tectum.cognition.percepts import Box
from tectum.cognition.retina.config import RetinaConfig
from tectum.cognition.retina.faces.head import Head
from tectum.cognition.retina.frame import Frame
from tectum.cognition.retina.objects.background import Background
from tectum.cognition.retina.objects.figure import Figure
from tectum.cognition.retina.objects.guided_search import SearchTemplate
from tectum.cognition.retina.objects.regions import find_regions
from tectum.cognition.retina.objects.track import ObjectTrack, colour_of

_EMPTY_S = 0.1  # an object is dropped when its place looks empty for this long
_LOST_S = 1.5
_STEADY_PX = 3.0  # in a faster turn, a change is too likely the turn's own doing to be a new object


@dataclass
class ObjectTracker:
    """The work of one picture on the list of tracks."""

    tracks: list[ObjectTrack]
    lost: list[ObjectTrack]  # lately, of those that may be near
    frame: Frame
    heads: Sequence[Head]
    config: RetinaConfig
    new_identity: Callable[[], int]

    def follow(self, background: Background) -> bool:
        """Follow every track, and take in what has come or moved. True if an object has gone missing."""
        frame = self.frame
        missing = [track.follow(frame) for track in self.tracks]
        self.lost[:] = [track for track in self.lost[-3:] if track.unseen_s < _LOST_S]
        for each in self.lost:
            each.unseen_s += frame.elapsed_s
            each.range(frame)
        figures, left = background.figures(frame, self.heads)
        if left:
            self._drop(lambda track, box: any(_same_place(box, place) for place in left))
        for figure in figures:
            track = self._matching(figure, self.tracks)
            if track and track.box and track.distance_m and track.may_have_shifted and not track.shown:
                continue  # the change is its parallax
            if track and track.is_replaced_by(figure, frame):
                self._lose([track])
                track = None
            steady = frame.turn * frame.viewpoint.focal_px < _STEADY_PX
            if (track and track.shown) or (steady and background.stands_alone(figure)):
                if not (track and track.keeps_outline(figure, frame)):
                    track = self._take(track, figure)
                track.note_motion(frame)
        self._drop(lambda track, box: track.empty_s > _EMPTY_S or any(head.owns(box) for head in self.heads))
        return any(missing)

    def search_regions(self, faces: Sequence[Head]) -> None:
        """`faces` include those on posters, whose parts are no objects either."""
        frame, config = self.frame, self.config
        for figure in find_regions(
            frame.half, frame.pyramid.colour, config.min_salience, 2 * config.max_objects
        ):
            on_arm = frame.on_arm(*figure.box[:2]) and not figure.vivid
            if not (on_arm or any(_part_of_person(figure, head) for head in faces)):
                self._offer(figure)

    def search_for(self, template: SearchTemplate) -> None:
        for figure in template.search(self.frame.half):
            if not any(head.person_covers(*figure.box[:2]) for head in self.heads):
                self._offer(figure)

    def prune(self) -> None:
        """Keep the most salient of those in view, and those that were shown or sought."""
        self.tracks.sort(
            key=lambda track: (
                -track.salience - 0.15 * bool(track.box) - _rank(track.shown, track.resembles, 0)
            )
        )
        del self.tracks[self.config.max_objects :]

    def _offer(self, figure: Figure) -> None:
        """An outline from motion is the best there is, and a sought thing's is better than its patches'."""
        rank = _rank(False, figure.resembles, figure.salience)
        for track in self.tracks:
            rival = track.box and (_within(figure.box, track.box) or _within(track.box, figure.box))
            if rival and _rank(track.shown, track.resembles, track.salience) > rank:
                if figure.vivid and track.box and _same_place(figure.box, track.box):
                    track.outline_again(figure, self.frame, self.config.object_distance_m)
                return
        colour = colour_of(figure, self.frame.half)
        alike = [
            track
            for track in self.tracks
            if figure.resembles is not None
            or track.has_colour(colour)
            or track.has_outline(figure.box, self.frame)
        ]
        shifted = (
            track
            for track in alike
            if not track.box and track.may_have_shifted and _is_near(track, figure.box, self.frame)
        )
        self._take(self._matching(figure, alike) or next(shifted, None), figure)

    def _matching(self, figure: Figure, tracks: list[ObjectTrack]) -> ObjectTrack | None:
        boxes = [(track, track.box or track.expected(self.frame)) for track in tracks]
        fits = [
            (math.dist(box[:2], figure.box[:2]), track)
            for track, box in boxes
            if box and _same_place(box, figure.box)
        ]
        return min(fits, key=lambda fit: fit[0])[1] if fits else None

    def _take(self, track: ObjectTrack | None, figure: Figure) -> ObjectTrack:
        """Patches within the figure are its parts, unless parallax has set them apart."""
        if track is None:
            self.tracks.append(track := ObjectTrack(self.new_identity()))
            track.distance_m = self._distance_there(figure)
            track.ranged = track.distance_m is not None
        track.take(figure, self.frame, self.config.object_distance_m)
        self._drop(
            lambda other, box: (
                other is not track
                and _within(box, figure.box)
                and box.width < figure.box.width
                and not other.distance_m
            )
        )
        return track

    def _drop(self, condition: Callable[[ObjectTrack, Box], bool]) -> None:
        """Of the tracks whose place is in view."""
        boxes = [track.box or track.expected(self.frame) for track in self.tracks]
        self._lose(
            [track for track, box in zip(self.tracks, boxes, strict=True) if box and condition(track, box)]
        )

    def _lose(self, tracks: list[ObjectTrack]) -> None:
        self.tracks[:] = [track for track in self.tracks if track not in tracks]
        self.lost += [track for track in tracks if track.outline or track.distance_m]

    def _distance_there(self, figure: Figure) -> float | None:
        """A near toy is easily lost as it swings or the head turns. What is found there is as near."""
        colour = colour_of(figure, self.frame.half)
        for track in (*self.tracks, *reversed(self.lost)):
            if track.distance_m and _is_near(track, figure.box, self.frame) and track.has_colour(colour):
                return math.dist(track.position, self.frame.viewpoint.origin)
        return None


def _is_near(track: ObjectTrack, box: Box, frame: Frame) -> bool:
    there = track.expected(frame)
    return bool(there and math.dist(there[:2], box[:2]) < 1.2 * max(there[2:]) < 3 * max(box[2:]))


def _rank(shown: bool, resembles: int | None, salience: float) -> float:
    return 3.0 if shown else 0.0 if resembles is None else 1 + salience


def _same_place(box: Box, other: Box) -> bool:
    size, other_size = max(box[2:]), max(other[2:])
    return math.dist(box[:2], other[:2]) < 0.6 * max(size, other_size) and 0.5 < size / other_size < 2


def _within(box: Box, other: Box) -> bool:
    return 2 * abs(box.column - other.column) < other.width and 2 * abs(box.row - other.row) < other.height


def _part_of_person(figure: Figure, head: Head) -> bool:
    """Faces, hair and clothes are no objects. What stands out well against the body, as if held up, is."""
    box = figure.box
    held_up = (
        box.row - head.row > 1.2 * head.width and box.width < 1.8 * head.width and figure.salience > 0.65
    )
    return head.person_covers(box.column, box.row) and not held_up
