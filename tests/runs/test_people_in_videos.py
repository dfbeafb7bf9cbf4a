"""`locate` with no rig, on films of the simulated room and on real people."""

import csv
import json

import cv2
import numpy as np
import pympi
import pytest
import soundfile
from recordings import write_recording

import tectum
from tectum import Agent, TectumError
from tectum.agents.face_finders import yunet_model
from tectum.agents.loop import run_episode
from tectum.cli.main import execute
from tectum.envs.tasks.find_speaker import FindSpeaker
from tectum.envs.tasks.goals import PersonGoal
from tectum.files.media import stream_pictures
from tectum.files.recorder import Recorder
from tectum.files.recording import Entry, Header, Notes
from tectum.hardware.playback.media_file import MediaFile

CAMERA = {"camera.horizontal_fov_deg": 65, "camera.width_px": 640}
ONE_MICROPHONE = CAMERA | {"microphones.positions_m": [[0, 0, 0]]}
PAIR = [
    {"azimuth_deg": 14, "distance_m": 1.4, "face": 1, "turns_s": [[0.4, 2.6]]},
    {"azimuth_deg": -14, "distance_m": 1.4, "face": 2, "turns_s": [[3.2, 5.4]]},
]


def filmed(talkers, seconds, rig=ONE_MICROPHONE, seed=0, **scene):
    """The pictures, the sound, and each talker's pixel at the end."""
    scene = {"talkers": talkers, "duration_s": seconds, "room.posters": 0, "noise.fan_db": -25, **scene}
    with FindSpeaker(scene, rig) as env:
        env.reset(seed=seed)
        steps = [env.step(np.zeros(0))[0] for _ in range(env.episode_steps)]
        pixels = [env.world.view.pixel_of(person.position) for person in env.world.people]
    return [each["image"] for each in steps], np.hstack([each["audio"] for each in steps]), pixels


def saved(path, pictures, sound=None, **options):
    return write_recording(path, pictures, sound, codecs=("libx264", "pcm_f32le"), **options)


@pytest.fixture(scope="module")
def pair():
    return filmed(PAIR, 5.6)


@pytest.fixture(scope="module")
def clip(pair, tmp_path_factory):
    return saved(tmp_path_factory.mktemp("clip") / "two people.mkv", pair[0], np.tile(pair[1], (2, 1)))


def rows_of(path):
    return [
        {key: float(value) for key, value in row.items()}
        for row in csv.DictReader(path.read_text().splitlines())
    ]


def middle(row):
    return row["x"] + row["width"] / 2, row["y"] + row["height"] / 2


def test_the_command_needs_only_the_clip_and_says_who_spoke_for_how_long(
    pair, clip, tmp_path, capsys, caplog
):
    files = [
        "--faces",
        tmp_path / "faces.csv",
        "--turns",
        tmp_path / "turns.CSV",
        "--video",
        tmp_path / "a.mp4",
    ]
    assert execute(["locate", str(clip), "--json", *map(str, files)]) == 0
    said = json.loads(capsys.readouterr().out)
    assert "65° across. Its 2 channels of sound are mixed to one" in caplog.text
    assert said["face_finder"] == "innate"
    assert [each["speaking_s"] for each in said["people"]] == pytest.approx([2.2, 2.2], abs=0.8)
    faces = rows_of(tmp_path / "faces.csv")
    assert list(faces[0]) == ["time_s", "person", "x", "y", "width", "height", "speech", "speaking"]
    left, right = sorted(faces[-2:], key=middle)
    assert np.array([middle(left), middle(right)]) == pytest.approx(np.array(pair[2]), abs=12)
    _, *turns = csv.reader((tmp_path / "turns.CSV").read_text().splitlines())
    assert np.array([turn[:3] for turn in turns], float) == pytest.approx(
        np.array([[left["person"], 0.4, 2.6], [right["person"], 3.2, 5.4]]), abs=0.8
    )
    drawn = [each.image for each in stream_pictures(tmp_path / "a.mp4", 640)][50].astype(int)
    green = (drawn[..., 1] - drawn[..., 0] > 110) & (abs(drawn - pair[0][50]).max(axis=2) > 60)
    assert np.median(np.nonzero(green)[1]) == pytest.approx(pair[2][0][0], abs=35)


def test_turns_are_written_for_nist_and_for_elan_whose_files_are_never_replaced(clip, tmp_path):
    turns = tectum.locate(clip, turns=tmp_path / "a.rttm").turns
    fields = [line.split(" ") for line in (tmp_path / "a.rttm").read_text().splitlines()]
    assert [(len(each), each[1], float(each[3]), each[7]) for each in fields] == [
        (10, "two_people", turn.start_s, f"person_{turn.person}") for turn in turns
    ]
    tectum.locate(clip, turns=tmp_path / "a.eaf")
    document = pympi.Eaf(str(tmp_path / "a.eaf"))
    for person, start_s, end_s in turns:
        assert document.get_annotation_data_for_tier(f"person {person}") == [
            (round(1000 * start_s), round(1000 * end_s), "speaking")
        ]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.eaf", "a.rttm"]
    for name, message in ("a.eaf", "never replaces"), ("a.txt", r"must end in \.csv"):
        with pytest.raises(TectumError, match=message):
            tectum.locate(clip, turns=tmp_path / name)


def test_boxes_are_in_the_upright_videos_own_pixels(pair, tmp_path):
    pictures = [cv2.resize(each, (2400, 1800))[:, 600:1800] for each in pair[0][:4]]
    mirrored = {"camera.horizontal_fov_deg": 35, "camera.mirrored": True}
    for rig in None, mirrored:
        tectum.locate(saved(tmp_path / "a.mkv", pictures, turns=1), rig, faces=tmp_path / "a.csv")
        found = sorted(map(middle, (row for row in rows_of(tmp_path / "a.csv") if row["time_s"] == 0.12)))
        assert np.array(found) == pytest.approx(3.75 * np.array(pair[2]) - [600, 0], abs=60)


def test_a_face_of_six_pixels_at_320_is_found_in_a_large_picture(tmp_path):
    far = [{"azimuth_deg": 10, "distance_m": 6, "face": 1, "turns_s": []}]
    pictures, _, (pixel,) = filmed(far, 0.2, CAMERA | {"camera.width_px": 1280}, **{"room.furniture": False})
    tectum.locate(saved(tmp_path / "a.mkv", pictures), faces=tmp_path / "a.csv")
    assert any(middle(row) == pytest.approx(pixel, abs=8) for row in rows_of(tmp_path / "a.csv"))


def test_a_person_keeps_their_number_through_an_absence_but_not_through_a_cut(pair, tmp_path):
    shot, hidden = pair[0][:15], pair[0][15].copy()
    column, row = map(round, pair[2][0])
    hidden[row - 60 : row + 60, column - 50 : column + 50] = 120
    for name, between, people in (
        ("away", [hidden] * 25, 2),
        ("cut", [255 - each for each in filmed([], 0.2, **{"crowd.count": 0})[0]], 4),
    ):
        assert tectum.locate(saved(tmp_path / f"{name}.mkv", [*shot, *between, *shot])).people == people


def test_no_object_holds_the_target(tmp_path):
    pictures, *_ = filmed(
        [], 1, **{"crowd.count": 0, "objects": [{"shape": "star", "colour": "red", "azimuth_deg": 0}]}
    )
    assert all(np.isnan(row["azimuth_deg"]) for row in tectum.locate(saved(tmp_path / "a.mkv", pictures)))


def test_with_a_rig_a_sound_file_alone_gives_directions_and_turns(tmp_path):
    rig = {
        "camera.horizontal_fov_deg": 60,
        "microphones.positions_m": [[0, 0.05, 0], [0, -0.05, 0], [0.08, 0, 0]],
    }
    talkers = [each | {"azimuth_deg": 3 * each["azimuth_deg"]} for each in PAIR]
    soundfile.write(tmp_path / "a.wav", filmed(talkers, 5.6, rig, **{"room.rt60_s": 0.2})[1].T, 16_000)
    rows = tectum.locate(tmp_path / "a.wav", rig)
    assert len(rows) == 140
    assert [rows[step]["azimuth_deg"] for step in (50, 120)] == pytest.approx([42, -42], abs=8)
    assert list(rows.speaking_s.values())[:2] == pytest.approx([2.2, 2.2], abs=0.7)
    with pytest.raises(TectumError, match="give a --rig"):
        tectum.locate(tmp_path / "a.wav")
    with pytest.raises(TectumError, match="no faces"):
        tectum.locate(tmp_path / "a.wav", rig, faces=tmp_path / "a.csv")


@pytest.mark.parametrize("finder", ["innate", "yunet"])
def test_real_people_are_found_in_profile(data, yunet, finder):
    find = Agent.newborn(config={"retina.faces": finder}).retina.finder.find
    photographs = sorted((data / "poses").glob("person1[0-5]_tilt+00_pan?[69]0.jpg"))
    found = [
        (find(cv2.imread(str(each))[..., ::-1].copy())[:1], "+" in each.stem[-3:]) for each in photographs
    ]
    assert (
        np.mean(
            [
                bool(faces) and (faces[0].yaw < -0.5 if to_left else faces[0].yaw > 0.5)
                for faces, to_left in found
            ]
        )
        > 0.8
    )


def test_yunet_keeps_two_men_as_two_and_hears_both(data, yunet):
    located = tectum.locate(data / "footage" / "split-screen.avi")
    assert (located.face_finder, located.people) == ("yunet", 2)
    assert min(located.speaking_s.values()) > 4.5


@pytest.mark.slow
@pytest.mark.parametrize(("learned_with", "tested_with"), [("innate", "yunet"), ("yunet", "innate")])
def test_a_goal_for_a_person_carries_between_the_finders(yunet, learned_with, tested_with):
    agent = Agent.newborn(config={"retina.faces": learned_with})
    with PersonGoal() as lesson:
        run_episode(lesson, agent, seed=1, max_steps=1000)
    agent.configure(agent.config.changed({"retina.faces": tested_with}))
    agent.learning, steps = False, []
    with PersonGoal(phase="test") as test:
        run_episode(test, agent, [steps.append], seed=1, max_steps=400)
        assert test.score([step.info for step in steps])["preference"] > 0.8


def test_a_replay_uses_the_finder_that_ran(clip, tmp_path, request):
    def recorded(name):
        with MediaFile(clip) as body:
            agent = Agent.newborn(body.rig)
            header = Header(rig=body.rig, tectum_version=tectum.__version__, face_finder=agent.face_finder)
            with Recorder(tmp_path / name, header, agent.to_bytes(), 1) as recorder:
                recorder.add(
                    Entry(
                        body.reset()[0], np.zeros(0, np.float32), Notes(utc="", learning=True, paused=False)
                    )
                )
        return tmp_path / name

    def replayed(path):
        tectum.replay(path, log=path.with_suffix(".csv"))
        return next(csv.DictReader(path.with_suffix(".csv").read_text().splitlines()))["face_finder"]

    without = recorded("without.rec")
    request.getfixturevalue("yunet")
    assert [replayed(without), replayed(recorded("with.rec"))] == ["innate", "yunet"]
    request.getfixturevalue("monkeypatch").setenv("TECTUM_MODELS", str(tmp_path))
    yunet_model.cache_clear()
    with pytest.raises(TectumError, match="recorded with the face finder 'yunet'"):
        tectum.replay(tmp_path / "with.rec")


def test_a_tune_with_a_beat_is_not_the_speech_of_moving_mouths(pair, tmp_path):
    rng, time_s = np.random.default_rng(0), np.arange(4000) / 16_000
    pitches = 220 * 2 ** (rng.choice([0, 2, 4, 7, 9, 12], 23) / 12)
    notes = [sum(np.sin(2 * np.pi * pitch * n * time_s) / n for n in range(1, 8)) for pitch in pitches]
    tune = np.hstack(
        [note * np.exp(-6 * time_s) + rng.normal(size=4000) * np.exp(-35 * time_s) for note in notes]
    )
    located = tectum.locate(saved(tmp_path / "tune.mkv", pair[0], 0.1 * tune[None].astype(np.float32)))
    assert located.people == 2
    assert sum(located.speaking_s.values()) < 0.7  # their lips move for 4.4 s
