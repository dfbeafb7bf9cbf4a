"""Keeping the list of faces: following them, checking them, and taking in those that the search finds."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tectum.cognition.retina.config import RetinaConfig
from tectum.cognition.retina.faces.finder import Detection, FaceFinder
from tectum.cognition.retina.faces.head import Head
from tectum.cognition.retina.faces.track import FaceTrack
from tectum.cognition.retina.frame import Frame

_DOUBT = -1.5  # evidence at which a face is given up: below that which accepts one, so that none flickers
_PLAIN, _SECOND_THOUGHT_S = 1.0, 0.4  # with less evidence than this, a face waits to be checked again
_CENTRAL_S = 0.22  # between checks of the face nearest the middle, so that its turns are seen
_ABSENCE_S, _MOST_ABSENT = 20.0, 12
_SAME_COLOURS = 0.3
_ON_TRIAL = 2
_SURE = 2.0  # evidence at which no other reading of that place is tried
_HIDDEN_PATIENCE = 10  # times longer that a face is waited for when something stands before its place
_NARROWEST_PX = 9.0


@dataclass
class FaceTracker:
    """The work of one picture on the list of tracks."""

    tracks: list[FaceTrack]
    absent: list[FaceTrack]  # those that have lately gone from their places, the latest last
    frame: Frame
    finder: FaceFinder
    config: RetinaConfig
    turns: bool  # the robot has a head to turn where another's does

    @property
    def heads(self) -> list[Head]:
        return [track.head for track in self.tracks if track.head and track.accepted]

    @property
    def people(self) -> list[Head]:
        """The heads that may have a body and clothes. What moves before any other is an object."""
        return [track.head for track in self.tracks if track.head and track.accepted and track.may_be_alive]

    @property
    def plain_people(self) -> list[Head]:
        """Those that are faces by their looks alone. Motion makes faces of toys too."""
        least = self.config.face_log_odds
        return [
            track.head
            for track in self.tracks
            if track.head and track.may_be_alive and track.log_odds > least
        ]

    @property
    def sure_heads(self) -> list[Head]:
        return [track.head for track in self.tracks if track.head and track.evidence(self.config) > _SURE]

    def follow(self) -> bool:
        """Follow every track into this picture. True if a face is missing from its place."""
        frame, config = self.frame, self.config
        places = [track.follow(frame, config) for track in self.tracks]
        heads = self.heads
        for track in self.tracks:
            own = track.head
            if own and any(other.width > own.width and other.covers(*own.mouth) for other in heads):
                track.lips.interrupt()
        due, missing = [], False
        central = min(heads, key=lambda head: math.dist(head[:2], frame.viewpoint.centre_px), default=None)
        for track, head in zip(self.tracks, places, strict=True):
            if head is None:
                continue
            if track.head:
                wait_s = config.recheck_s * min(0.2 + track.watched_s, 1)
                if track.unchecked_s >= (
                    min(wait_s, _CENTRAL_S) if head is central and self.turns else wait_s
                ):
                    due.append((track, head))
            elif frame.on_arm(*head[:2]) or any(other.person_covers(*head[:2]) for other in heads):
                track.empty_s += frame.elapsed_s / _HIDDEN_PATIENCE
            else:
                due.append((track, head))
        if due:
            found = self.finder.check(frame.pyramid, [head for _, head in due])
            for (track, expected), answer in zip(due, found, strict=True):
                if track.head:
                    track.take_check(answer, frame, config)
                elif answer.log_odds > config.face_log_odds - config.motion_log_odds / 2:
                    track.place(answer, frame, config)
                elif not frame.blurred and frame.clearance(*expected[:2]) > 0.6 * expected.width:
                    track.empty_s, missing = track.empty_s + frame.elapsed_s, missing or track.accepted
        self._prune()
        return missing

    def _prune(self) -> None:
        """Accept the tracks that prove to be faces. Keep the likeliest others in view: they may yet speak."""
        config, lowest = self.config, self.config.face_log_odds - self.config.motion_log_odds + _DOUBT
        for track in self.tracks:
            needed = 0 if track.watched_s > _SECOND_THOUGHT_S else _PLAIN
            track.accepted = track.evidence(config) >= (_DOUBT if track.accepted else needed)
            if track.accepted and not track.is_known:
                self._recognise(track)
        doubtful = [track for track in self.tracks if not track.accepted and track.head]
        hopeful = sorted(doubtful, key=lambda track: -track.log_odds)[:_ON_TRIAL]
        on_trial = {track.identity for track in hopeful if track.log_odds > lowest}
        kept = [
            track
            for track in self.tracks
            if (track.accepted and track.empty_s <= config.empty_s) or track.identity in on_trial
        ]
        for track in self.tracks:
            if track.is_known and track not in kept:
                track.head = None
                self.absent.append(track)
        self.absent[:] = [track for track in self.absent[-_MOST_ABSENT:] if track.unseen_s < _ABSENCE_S]
        self.tracks[:] = kept
        self._merge()

    def _recognise(self, track: FaceTrack) -> None:
        """A new face takes the number of one that has lately gone from there, if its colours are the same."""
        alike = [each for each in self.absent if np.abs(each.colours - track.colours).mean() < _SAME_COLOURS]
        if track.head and (back := self._returning(track.head, alike)):
            self.absent.remove(back)
            track.identity = back.identity
        track.is_known = True

    def _merge(self) -> None:
        """Of two tracks on one face, the less like a face ends; so does a doubtful one on a body."""
        ended = {
            min(pair, key=lambda track: track.log_odds + min(track.watched_s, 2)).identity
            for pair in itertools.combinations(self.tracks, 2)
            if pair[0].head and pair[1].head and pair[0].head.overlaps(pair[1].head)
        }
        ended |= {
            track.identity
            for track, person in itertools.permutations(self.tracks, 2)
            if track.head
            and person.head
            and track.log_odds < min(self.config.face_log_odds + _PLAIN, person.log_odds)
            if person.head.person_covers(*track.head[:2])
        }
        self.tracks[:] = [track for track in self.tracks if track.identity not in ended]

    def admit(
        self, found: list[Detection], motion_at: Callable[[Head], float], new_identity: Callable[[], int]
    ) -> None:
        """Start or recover a track at each detection that is not already followed."""
        config = self.config
        for detection in found:
            head, log_odds = detection[:2]
            seen = [track for track in self.tracks if track.head]
            if (
                head.width * self.frame.pyramid.scale < _NARROWEST_PX
                or self.frame.clearance(*head[:2]) < 0.2 * head.width
            ):
                continue
            if self.frame.on_arm(*head[:2]):
                continue
            if any(
                track.head and head.overlaps(track.head) and track.log_odds > log_odds - 3 for track in seen
            ):
                continue
            borrowed = any(other.person_covers(*head[:2]) for other in self.heads)
            animacy = 0.0 if borrowed else motion_at(head)
            convincing = log_odds + animacy * config.motion_log_odds >= config.face_log_odds
            if borrowed and log_odds < config.face_log_odds + _PLAIN:  # clothes move too
                continue
            misread = (track for track in seen if track.head and head.overlaps(track.head))
            track = next(misread, None) or (self._returning(head, self.tracks) if convincing else None)
            if track is None:
                track = FaceTrack(new_identity(), log_odds, animacy)
                self.tracks.append(track)
            track.log_odds = log_odds
            track.place(detection, self.frame, config)
        self._prune()

    def _returning(self, head: Head, tracks: list[FaceTrack]) -> FaceTrack | None:
        """The lost face that this one most likely is: nearest, of about its size, and within a walk."""
        frame, config = self.frame, self.config
        distance = config.head_width_m * frame.size_at_one_metre(*head[:2]) / head.width
        place = frame.viewpoint.point_at(head.column, head.row, distance)
        best, nearest = None, math.inf
        for track in tracks:
            remembered = math.hypot(*track.position.tolist())
            if track.head or not 0.65 < remembered / distance < 1.5:
                continue
            gap = math.dist(track.position * (math.hypot(*place.tolist()) / remembered), place)
            # One who is out of view, and was not walking, is taken to be still there.
            walked = track.expected(frame, config) or math.hypot(*track.velocity.tolist()) > 0.05
            reach = 1.2 * config.head_width_m + (config.walking_m_s * min(track.unseen_s, 1) if walked else 0)
            if gap < min(reach, nearest):
                best, nearest = track, gap
        return best
