"""The visual front end of the superior colliculus: from pictures and head poses to candidates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from tectum.body.geometry import Viewpoint
from tectum.body.observation import SIGHT, STEP_S, Observation
from tectum.body.rig import Rig
from tectum.cognition.percepts import Box, Candidate, Candidates, HandSighting, Sought, vivid_share
from tectum.cognition.retina.config import RetinaConfig
from tectum.cognition.retina.faces.finder import FaceFinder, FaceSearch
from tectum.cognition.retina.faces.track import FaceTrack
from tectum.cognition.retina.faces.tracks import FaceTracker
from tectum.cognition.retina.frame import Frame
from tectum.cognition.retina.motion import MotionMap
from tectum.cognition.retina.objects.background import Background
from tectum.cognition.retina.objects.guided_search import SearchTemplate
from tectum.cognition.retina.objects.track import ObjectTrack
from tectum.cognition.retina.objects.tracks import ObjectTracker
from tectum.cognition.retina.own_arms import OwnArms
from tectum.cognition.retina.pyramid import Pyramid
from tectum.cognition.retina.schedule import FAR_FACES, NEAR_FACES, OBJECTS, SearchSchedule

_STEADY = math.radians(0.5)  # of turn between two pictures
_VIVID, _POP_OUT = 0.75, 0.005  # a saturation, and a share of the picture


@dataclass
class RetinaState:
    faces: list[FaceTrack] = field(default_factory=list)
    absent: list[FaceTrack] = field(default_factory=list)  # lately gone from their places
    objects: list[ObjectTrack] = field(default_factory=list)
    lost: list[ObjectTrack] = field(default_factory=list)
    motion: MotionMap = field(default_factory=MotionMap)
    background: Background = field(default_factory=Background)
    arms: OwnArms = field(default_factory=OwnArms)
    schedule: SearchSchedule = field(default_factory=SearchSchedule)
    identities: int = 0
    pose: list[float] | None = None  # of the head, at the last picture
    picture_age_s: float = 0.0
    vivid: float = 0.0  # the share of the picture that was, when objects were last sought for that
    rounds: int = 0  # of the search for faces
    searched: list[int] = field(default_factory=list)  # the things lately searched for, the latest last


class Retina:
    """Finds heads and objects, follows them through the head's turns, and remembers those out of view."""

    def __init__(self, rig: Rig, config: RetinaConfig, finder: FaceFinder) -> None:
        self.robot, self.config, self.finder = rig.robot, config, finder
        # It works in the pixels of a picture 320 wide, and takes only faces from anything finer.
        self.camera = rig.camera.model_copy(update={"width_px": None})
        self._scale = rig.camera.shape[1] / self.camera.shape[1]
        self._templates: dict[int, SearchTemplate] = {}
        self.recent = RetinaState()

    def reset(self) -> None:
        self.recent = RetinaState()

    def see(self, obs: Observation, before: Candidates = (), sought: Sequence[Sought] = ()) -> Candidates:
        """Call at every step. Faces come first, and each keeps what other parts added to it `before`."""
        pyramid = Pyramid(obs["image"]) if obs["fresh"][SIGHT] else None
        if pyramid and not self.robot and self.recent.motion.is_cut(pyramid):
            self.recent = RetinaState(identities=self.recent.identities)
        recent, config = self.recent, self.config
        recent.picture_age_s += STEP_S
        tracks: list[FaceTrack | ObjectTrack] = [*recent.faces, *recent.absent, *recent.objects]
        for track in tracks:
            track.unseen_s += STEP_S
            track.still_s += STEP_S
        recent.arms.feel(obs["joints"])
        frame = self._frame(obs, pyramid) if pyramid else None
        if frame:
            self._look(frame, sought)
        recent.faces = [track for track in recent.faces if track.unseen_s <= config.memory_s]
        recent.objects = [track for track in recent.objects if track.unseen_s <= config.memory_s]
        if len(recent.faces) > config.max_candidates:
            recent.faces.sort(key=lambda track: track.unseen_s - track.evidence(config))
            del recent.faces[config.max_candidates :]
        seen = [
            track.candidate(config, bool(frame), _is_clear(track.head and track.head.box, frame))
            for track in recent.faces
            if track.accepted
        ]
        seen += [track.candidate(_is_clear(track.box, frame)) for track in recent.objects]
        known = {each.identity: each for each in before}
        return tuple(
            self._continued(each, known.get(each.identity, each)) for each in seen[: config.max_candidates]
        )

    def watch_hands(self, obs: Observation) -> HandSighting | None:
        """Call after `see`. Gives the tip of an arm that is moving in view."""
        if not (self.robot and obs["fresh"][SIGHT]):
            return None
        return self.recent.arms.watch(obs, self.robot.arms, self.camera)

    def _frame(self, obs: Observation, pyramid: Pyramid) -> Frame:
        recent, age_s = self.recent, float(obs["age"][SIGHT])
        pose = obs["pose"][SIGHT].tolist()
        elapsed_s = min(max(recent.picture_age_s - age_s, STEP_S / 2), 0.5)
        turn = math.dist(pose, recent.pose or pose)
        recent.pose, recent.picture_age_s = pose, age_s
        viewpoint = Viewpoint(self.camera, *pose)
        blurred = turn > self.config.blur_rad_s * elapsed_s
        arms = recent.arms.discs(self.robot, age_s, viewpoint) if self.robot else []
        return Frame(pyramid, pose, viewpoint, elapsed_s, turn, blurred, arms)

    def _look(self, frame: Frame, sought: Sequence[Sought]) -> None:
        recent, config = self.recent, self.config
        schedule, faces = (
            recent.schedule,
            FaceTracker(recent.faces, recent.absent, frame, self.finder, config, bool(self.robot)),
        )
        schedule.owed[NEAR_FACES] |= faces.follow()
        changed = recent.motion.watch(frame, faces.heads)
        parts = schedule.due(frame, changed, config.idle_search_s)
        objects = ObjectTracker(
            recent.objects, recent.lost, frame, faces.plain_people, config, self._new_identity
        )
        vanished = bool(config.max_objects) and objects.follow(recent.background)
        for part in parts:
            if part != OBJECTS:
                self._search_faces(faces, far=part == FAR_FACES)
        if not config.max_objects:
            return
        objects.heads = faces.people
        # Neither a colour that pops out, even in a saccade, nor a toy that is carried can wait its turn.
        vivid = vivid_share(frame.pyramid.full, _VIVID)
        pops_out = vivid > recent.vivid * 1.2 + _POP_OUT
        recent.vivid = vivid if pops_out else min(vivid, recent.vivid)
        if OBJECTS in parts or pops_out or (not frame.blurred and frame.arms and (vanished or changed)):
            schedule.owed[OBJECTS] = False
            objects.search_regions(faces.heads)
        self._search_things(objects, sought, OBJECTS in parts)
        objects.prune()

    def _search_faces(self, faces: FaceTracker, far: bool) -> None:
        recent, least = self.recent, self.config.face_log_odds - self.config.motion_log_odds
        hints = recent.motion.moving_mouths() if far else []
        search = FaceSearch(far, recent.rounds, recent.schedule.leisure, faces.sure_heads, hints, least)
        recent.rounds += far
        known = {track.identity for track in recent.faces}
        # A toy with no body below it must be very like a face to be taken for one.
        toys = [track.box for track in recent.objects if track.box and track.shown]
        found = [
            each
            for each in self.finder.search(faces.frame.pyramid, search)
            if each.log_odds > 2 * self.config.face_log_odds
            or not any(
                math.dist(toy[:2], each.head[:2]) < max(toy[2:]) / 2 < 1.3 * each.head.width for toy in toys
            )
        ]
        faces.admit(found, recent.motion.at, self._new_identity)
        for track in recent.faces:
            if (
                track.head
                and track.identity not in known
                and faces.frame.clearance(*track.head[:2]) > track.head.width
                and recent.background.share_changed(track.head.box) > 0.7
            ):
                track.still_s = 0.0

    def _search_things(self, objects: ObjectTracker, sought: Sequence[Sought], turn_has_come: bool) -> None:
        """One thing is sought in each picture: all in turn in a new view, and else now and then."""
        recent, schedule = self.recent, self.recent.schedule
        if schedule.new_view:
            recent.searched = []
        elif turn_has_come and schedule.leisure:
            del recent.searched[:1]
        owed = [each for each in sought if each.thing not in recent.searched]
        if owed and objects.frame.turn < _STEADY:
            thing, views = owed[0]
            if thing not in self._templates or self._templates[thing].sought.views is not views:
                self._templates = {
                    each.thing: self._templates[each.thing]
                    for each in sought
                    if each.thing in self._templates
                }
                self._templates[thing] = SearchTemplate(owed[0])
            recent.searched.append(thing)
            objects.search_for(self._templates[thing])

    def _continued(self, now: Candidate, before: Candidate) -> Candidate:
        box = now.box.scaled(self._scale) if now.box and self._scale != 1 else now.box
        return now._replace(box=box, cues=before.cues, valuation=before.valuation)

    def _new_identity(self) -> int:
        self.recent.identities += 1
        return self.recent.identities


def _is_clear(box: Box | None, frame: Frame | None) -> bool:
    return bool(box and frame and not frame.blurred and not frame.cuts(box))
