import copy
import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from tectum.agents.birth import face_detector
from tectum.body import nao
from tectum.body.action import to_action
from tectum.body.geometry import angle_between
from tectum.body.rig import Camera, Rig
from tectum.cognition import Box, Face, FaceFinder
from tectum.cognition.retina.config import FaceTrainingConfig, RetinaConfig
from tectum.cognition.retina.faces.alignment import align, smooth_patch
from tectum.cognition.retina.faces.innate import cnn
from tectum.cognition.retina.faces.innate.finder import InnateFaceFinder
from tectum.cognition.retina.faces.innate.training import learn_face_detector
from tectum.cognition.retina.faces.innate.virtual import virtual_heads
from tectum.cognition.retina.pyramid import similarities
from tectum.cognition.retina.retina import Retina
from tectum.envs.tasks.find_speaker import FindSpeaker

SILENT = {"azimuth_deg": 0, "distance_m": 1.5, "turns_s": []}
DESK = Rig(camera=Camera(horizontal_fov_deg=60))


@pytest.fixture(scope="module")
def finder():
    return InnateFaceFinder(face_detector(FaceTrainingConfig()))


class Room:
    """A retina in the simulator, with the head and arms in the test's hands."""

    def __init__(self, finder, *talkers, seed=0, config=None, **scene):
        self.env = FindSpeaker({"base": "plain", "talkers": list(talkers), **scene})
        self.env.reset(seed=seed)
        self.world, self.angles = self.env.world, nao.REST.copy()
        self.retina = Retina(self.env.rig, config or RetinaConfig(), finder)

    def watch(self, steps, yaw_deg=None):
        if yaw_deg is not None:
            self.angles[nao.YAW] = math.radians(yaw_deg)
        return [self.retina.see(self.env.step(to_action(self.angles))[0]) for _ in range(steps)]

    def error_deg(self, candidate, person=0):
        truth = self.world.people[person].position - self.world.robot.neck
        return math.degrees(angle_between(candidate.position, truth))


def faces(candidates):
    return [candidate for candidate in candidates if candidate.face]


def lips(history):
    return np.array([seen[0].lip_motion for seen in history if seen[0].lip_motion is not None])


def still(image):
    pose, fresh = np.zeros((2, 2)), np.ones(2, np.int8)
    return {"image": image, "joints": np.zeros(0), "age": np.zeros(2), "pose": pose, "fresh": fresh}


def wall(level=180):
    return np.random.default_rng(0).normal(level, 2, (240, 320, 3)).astype(np.uint8)


@pytest.mark.parametrize("distance_m", [0.5, 1.5, 3.8])
@pytest.mark.parametrize("skin_tone", [0.0, 1.0])
def test_a_face_is_found_at_once_at_any_distance_and_tone(finder, distance_m, skin_tone):
    talker = {**SILENT, "azimuth_deg": 8, "distance_m": distance_m, "skin_tone": skin_tone}
    room = Room(finder, talker, camera={"grey": True})
    (face,) = faces(room.watch(3)[-1])
    assert room.error_deg(face) < math.degrees(0.03 / distance_m)
    assert np.linalg.norm(face.position) == pytest.approx(distance_m, rel=0.25)


def test_faces_are_found_by_what_was_learned():
    blank = InnateFaceFinder(
        face_detector(FaceTrainingConfig()).model_copy(
            update={"cnn": cnn.untrained(np.random.default_rng(0))}
        )
    )
    assert not faces(Room(blank, SILENT).watch(5)[-1])


def test_another_finder_needs_only_to_give_boxes_and_landmarks(finder):
    class Plain(FaceFinder):
        threshold = finder.threshold

        def find(self, image):
            return finder.find(image)

    room = Room(Plain(), {**SILENT, "azimuth_deg": 8, "turns_s": [[0.8, 2]]})
    history = room.watch(45)
    assert {face.identity for seen in history for face in faces(seen)} == {1}
    assert room.error_deg(history[-1][0]) < 1
    assert lips(history[3:18]).mean() < 0.06 < 0.4 < lips(history[27:]).mean()


def test_a_finder_that_gives_no_face_is_named():
    class Muddled(FaceFinder):
        def find(self, image):
            return [Face(Box(9, 9, 20, 20), ((5, 5), (12, 5)), (9, math.nan), 0.9)]

    with pytest.raises(ValueError, match="face finder Muddled gave"):
        Retina(DESK, RetinaConfig(), Muddled()).see(still(wall()))


def test_furniture_and_things_shaped_like_heads_are_seldom_faces(finder):
    counts = []
    for seed in range(4):
        room = Room(finder, seed=seed, room={"furniture": True, "clutter": 5, "saturation": 1})
        counts += [sum(bool(face.box) for face in faces(room.watch(12, yaw)[-1])) for yaw in (-50, 0, 50)]
    assert sum(counts) <= 1


def test_a_face_keeps_its_place_and_identity_through_a_look_away(finder):
    room = Room(finder, SILENT)
    (before,) = room.watch(5)[-1]
    (remembered,) = faces(room.watch(30, yaw_deg=70)[-1])
    assert (remembered.identity, remembered.box, remembered.lip_motion) == (before.identity, None, None)
    assert remembered.unseen_s > 0.8
    assert room.error_deg(remembered) < 1.5
    (after,) = faces(room.watch(15, yaw_deg=10)[-1])
    assert (after.identity, after.unseen_s) == (before.identity, 0)
    assert after.box.column == pytest.approx(
        room.world.view.pixel_of(room.world.people[0].position)[0], abs=2
    )


def test_a_face_is_dropped_when_its_place_is_empty_and_forgotten_in_time(finder):
    room = Room(finder, SILENT)
    assert faces(room.watch(5)[-1])
    room.world.people[0].show(False)
    assert room.watch(10)[-1] == ()
    room = Room(finder, SILENT, config=RetinaConfig(memory_s=1))
    room.watch(5)
    history = room.watch(35, yaw_deg=70)
    assert faces(history[20])
    assert not faces(history[-1])


def test_a_walker_is_followed_as_one_person(finder):
    path = [{"time_s": 2, "azimuth_deg": 20, "distance_m": 1.3}]
    room = Room(finder, {**SILENT, "azimuth_deg": -20, "distance_m": 2.2, "path": path})
    history = [faces(seen) for seen in room.watch(50)[3:]]
    assert {face.identity for seen in history for face in seen} == {history[0][0].identity}
    assert all(seen[0].box for seen in history)
    assert room.error_deg(history[-1][0]) < 1.5


@pytest.mark.parametrize(
    "scene",
    [
        {},
        {"light": {"brightness": 0.35}, "camera": {"noise": 4}},
        {"base": "delayed", "room": {"posters": 0}},
    ],
    ids=["bright", "dim", "11 pictures a second"],
)
@pytest.mark.parametrize("skin_tone", [0.0, 1.0])
def test_lips_move_in_speech_and_not_in_sway_or_blinks(finder, scene, skin_tone):
    history = Room(finder, {**SILENT, "turns_s": [[3, 5]], "skin_tone": skin_tone}, **scene).watch(125)
    assert lips(history[10:75]).mean() < 0.06
    assert lips(history[82:]).mean() > 0.4
    assert history[-1][0].animacy > 0.7


@pytest.mark.parametrize("skin_tone", [0.0, 1.0])
def test_the_mouth_opens_with_the_voice(finder, skin_tone):
    room = Room(finder, {**SILENT, "turns_s": [[0.4, 4]], "skin_tone": skin_tone})
    room.watch(10)
    openings, loudness = [], []
    for _ in range(75):
        obs = room.env.step(to_action(room.angles))[0]
        if (opening := room.retina.see(obs)[0].mouth_opening) is not None:
            openings.append(opening)
            loudness.append(math.sqrt(obs["audio"].std()))
    assert np.corrcoef(openings[:-2], loudness[2:])[0, 1] > 0.35  # lips lead their sound


def test_the_robots_own_turning_gives_a_poster_no_life(finder):
    room = Room(finder, objects=[{"shape": "poster", "azimuth_deg": 0, "distance_m": 1.5}])
    history = [room.watch(1, 15 * math.sin(step / 12))[0] for step in range(80)]
    history += room.watch(15, -20) + room.watch(15, 5)
    assert len({faces(seen)[0].identity for seen in history[3:]}) == 1
    assert lips(history[3:]).mean() < 0.05
    assert history[-1][0].animacy < 0.2


def test_speech_makes_a_face_of_what_the_finder_alone_rejects(finder):
    talker = {**SILENT, "turns_s": [[0.2, 4]]}
    sure = Room(finder, talker)
    sure.watch(20)
    strict = RetinaConfig(face_log_odds=sure.retina.recent.faces[0].log_odds + 5, motion_log_odds=9)
    history = Room(finder, talker, config=strict).watch(60)
    assert not faces(history[0])
    assert faces(history[-1])


def test_the_robots_arms_are_nothing_but_a_toy_in_the_hand_is(finder):
    room = Room(finder)
    room.angles[nao.LEFT_ARM] = -0.5, -0.2, 0.0, -0.5
    assert not any(room.watch(30))
    toy = room.world.add_shape("sphere", (220, 20, 20), 0.05, (1, 0, 1))
    room.world.put_in_hand(toy, 0)
    (seen,) = room.watch(3)[-1]
    assert room.world.pixels_seen(toy) > 500
    assert math.dist(seen.box[:2], room.world.view.pixel_of(toy.position)) < 25


@given(
    st.sampled_from([(70, 70, 70), (250, 250, 250), (220, 20, 20), (20, 60, 230)]),
    st.integers(3, 6),
    st.floats(16, 50),
    st.floats(0, 7),
)
def test_a_shape_has_a_tight_and_steady_box(finder, colour, corners, radius, tilt):
    angles = tilt + math.tau * np.arange(corners) / corners
    outline = np.round([140, 110] + radius * np.column_stack([np.cos(angles), np.sin(angles)])).astype(
        np.int32
    )
    image, retina = cv2.fillPoly(wall(160), [outline], colour), Retina(DESK, RetinaConfig(), finder)
    noise = np.random.default_rng(1).integers(0, 4, (12, *image.shape), dtype=np.uint8)
    boxes = np.array([retina.see(still(image + grain))[0].box for grain in noise])
    low, high = outline.min(axis=0), outline.max(axis=0)
    assert boxes[0] == pytest.approx([*(low + high) / 2, *(high - low + 1)], abs=2)
    assert np.ptp(boxes, axis=0).max() < 0.01


def test_a_ring_is_one_object_that_outlasts_a_change_of_colour(finder):
    retina = Retina(DESK, RetinaConfig(), finder)
    (grey,), (red,) = (
        retina.see(still(cv2.circle(wall(), (100, 100), 25, colour, 12)))
        for colour in [(70,) * 3, (220, 0, 0)]
    )
    assert (red.identity, red.box) == (grey.identity, pytest.approx(grey.box, abs=1))
    assert retina.see(still(wall())) == ()


def test_there_are_no_more_candidates_than_asked_and_faces_come_first(finder):
    room = Room(finder, SILENT, config=RetinaConfig(max_candidates=3))
    for azimuth in (-0.4, -0.25, 0.25, 0.4):
        room.world.add_shape("square", (200, 0, 0), 0.1, room.world.place(azimuth, 0.1, 1.5))
    assert [bool(seen.face) for seen in room.watch(5)[-1]] == [True, False, False]


@pytest.mark.parametrize("aspect_ratio", [0.25, 9 / 16, 16 / 9, 4])
def test_blank_and_random_pictures_of_any_shape_hold_no_faces(finder, aspect_ratio):
    camera = Camera(horizontal_fov_deg=150, aspect_ratio=aspect_ratio)
    retina, rng = Retina(Rig(camera=camera), RetinaConfig(), finder), np.random.default_rng(0)
    for top in (1, 256, 256, 256, 1, 1):
        assert not faces(retina.see(still(rng.integers(top, size=(*camera.shape, 3), dtype=np.uint8))))


def test_it_goes_on_exactly_on_any_threads(finder):
    room = Room(finder, {**SILENT, "turns_s": [[0, 4]]}, room={"furniture": True, "posters": 1})
    room.watch(20)
    twin = copy.deepcopy(room.retina)
    room.angles[nao.YAW] = 0.3
    for _ in range(20):
        obs = room.env.step(to_action(room.angles))[0]
        with threadpool_limits(2):
            again = twin.see(obs)
        assert repr(again) == repr(room.retina.see(obs))


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(0.95, 1.05), st.floats(0.6, 1.0))
def test_alignment_finds_a_known_shift_whatever_the_contrast(right, down, growth, gain):
    image = cv2.GaussianBlur(np.random.default_rng(0).normal(128, 150, (64, 64)), (0, 0), 2).clip(0, 255)
    start, moved = similarities(np.array([[32, 32, 1, 0], [32 + right, 32 + down, growth, 0]]))
    shift, _, likeness = align(
        (gain * image).astype(np.uint8), start, smooth_patch(image.astype("u1"), moved)
    )
    assert shift[:2, 2] == pytest.approx([right, down], abs=0.08)
    assert likeness > 0.99


@pytest.mark.slow
def test_a_finder_follows_from_its_seed():
    first, again, other = (
        learn_face_detector(FaceTrainingConfig(seed=seed, virtual_heads=200, training_batches=100))
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first.cascade.tests, again.cascade.tests)
    assert np.array_equal(first.cnn.weights[2], again.cnn.weights[2])
    assert not np.array_equal(first.cnn.weights[2], other.cnn.weights[2])


@pytest.mark.parametrize("width_px", [14, 30, 90])
def test_real_faces_are_found_in_real_rooms(finder, data, width_px):
    rooms, exact = sorted(data.glob("rooms/*.jpg")), []
    for index, path in enumerate(sorted(data.glob("portraits/*.jpg"))):
        image = cv2.resize(
            cv2.imread(str(rooms[index % len(rooms)])), (320, 240), interpolation=cv2.INTER_AREA
        )
        side = round(2.7 * width_px)
        image[:side, 50 : 50 + side] = cv2.resize(cv2.imread(str(path)), (side, side), interpolation=3)[:240]
        found = faces(Retina(DESK, RetinaConfig(), finder).see(still(image[..., ::-1])))
        exact.append([abs(face.box.column - 50 - side / 2) < 0.15 * width_px for face in found] == [True])
    assert np.mean(exact) >= 0.9


def test_a_mouth_beside_a_larger_neighbours_shoulder_is_read(finder):
    heads, _ = virtual_heads(np.random.default_rng(7), np.full((8, 64, 64), 0.7, np.float32))
    head = np.clip(255 * heads.mean(axis=0), 0, 255).astype(np.uint8)[:, 14:50, None]
    image, retina = wall(), Retina(DESK, RetinaConfig(), finder)
    image[60:137, 100:143] = cv2.resize(head, (43, 77))[..., None]
    image[100:164, 143:179] = head
    found = faces([retina.see(still(image)) for _ in range(15)][-1])
    assert [face.lip_motion for face in found] == [0, 0]
