"""The desktop body, on real PortAudio with a virtual microphone, and OpenCV with a stream."""

import builtins
import socket
import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from bench_body import Echo
from recordings import numbered_picture
from virtual_devices import jpeg, video_stream

import tectum
from tectum.body import nao
from tectum.body.observation import HEARING, SIGHT
from tectum.errors import TectumError
from tectum.hardware.devices import camera
from tectum.hardware.playback.replay import Replay

pytestmark = pytest.mark.slow
NOTHING = np.zeros(0, np.float32)
WIDE = tectum.Rig.checked(
    {"camera": {"horizontal_fov_deg": 72}, "microphones": {"positions_m": [[0, 0.67, 0], [0, -0.67, 0]]}}, ""
)


def tones(*hertz):
    return 0.2 * np.sin(2 * np.pi * np.array(hertz)[:, None] * np.arange(20 * 16_000) / 16_000)


def run(body, steps):
    body.reset()
    return [body.step(NOTHING)[0] for _ in range(steps)]


def pitches(steps):
    heard = np.hstack([obs["audio"] for obs in steps if obs["fresh"][HEARING]][-1:])
    return np.abs(np.fft.rfft(heard, 16_000)).argmax(axis=1)


def test_it_needs_no_rig_and_says_what_it_assumes(microphone, stream, caplog):
    with microphone(2).playing(tones(400, 900)), tectum.connect("desktop", camera=stream, mic="PULS") as body:
        steps = run(body, 15)
    assert steps[-1]["image"].shape == (180, 320, 3)
    assert steps[-1]["image"][90, 160] == pytest.approx([200, 40, 40], abs=4)
    assert pitches(steps) == pytest.approx([400, 900], abs=4)
    assert "65° across" in caplog.text and "10 cm apart" in caplog.text


def test_a_wide_pair_keeps_its_rig(microphone, stream):
    with (
        microphone(2).playing(tones(400, 900)),
        tectum.connect("desktop", rig=WIDE, camera=stream, mic="pulse") as body,
    ):
        assert body.rig == WIDE.changed({"camera.aspect_ratio": 16 / 9, "real": True})


def test_a_six_channel_array_is_read_as_its_rig_says_and_replayed_as_it_was_read(
    microphone, tmp_path, caplog
):
    rig = tectum.load_rig({"camera.horizontal_fov_deg": 72, "microphones.positions_m": nao.MICROPHONES_M})
    wired = rig.changed({"microphones.channels": [4, 1, 2, 3], "camera.mirrored": True})
    frame = jpeg(numbered_picture(0)[:, ::-1])
    with microphone(6).playing(tones(300, 500, 700, 900, 1100, 0)), video_stream(lambda _: frame) as stream:
        with pytest.raises(
            TectumError, match=r"on \[0, 1, 2, 3, 4\], but the rig has 4.*microphones\.channels"
        ):
            tectum.connect("desktop", rig=rig, camera=stream, mic="pulse")
        with tectum.connect("desktop", camera=stream, mic="pulse") as body:
            assert body.rig.channels == 1 and "microphones.channels" in caplog.text
        with tectum.connect("desktop", rig=wired, camera=stream, mic="pulse") as body:
            live = run(body, 5)
            controls = tectum.Controls(body, Echo(body.rig, 0))
            tectum.deploy(controls, seconds=0.4, record=tmp_path / "a.rec")
    with Replay(tmp_path / "a.rec") as body:
        replayed = run(body, 5)
    for steps in live, replayed:
        assert pitches(steps) == pytest.approx([1100, 500, 700, 900], abs=4)
        assert steps[-1]["image"][30, 40] == pytest.approx([255, 0, 0], abs=8)


def test_two_of_six_channels_are_not_mixed_with_the_rest(microphone, stream):
    rig = WIDE.changed({"microphones.channels": [0, 1]})
    with (
        microphone(6).playing(tones(0, 0, 700, 900, 1100, 0) + 0.1 * tones(300, 500, 0, 0, 0, 0)),
        tectum.connect("desktop", rig=rig, camera=stream, mic="pulse") as body,
    ):
        assert pitches(run(body, 5)) == pytest.approx([300, 500], abs=4)


@pytest.mark.parametrize(("hertz", "reason"), [((700, 700), "identical"), ((0, 700), "one working channel")])
def test_one_real_channel_gives_loudness_only(microphone, stream, caplog, hertz, reason):
    with (
        microphone(2).playing(tones(*hertz)),
        tectum.connect("desktop", camera=stream, mic="pulse") as body,
    ):
        assert pitches(run(body, 5)) == pytest.approx([700], abs=4)
    assert reason in caplog.text and "sight and loudness" in caplog.text


def test_silence_is_reported_as_a_missing_permission(microphone, stream, caplog):
    microphone(2)
    with tectum.connect("desktop", camera=stream, mic="pulse") as body:
        run(body, 40)
    assert "lacks permission" in caplog.text


def test_an_unplugged_microphone_is_named(microphone, stream):
    device = microphone(2)
    with tectum.connect("desktop", camera=stream, mic="pulse") as body:
        device.daemon.terminate()
        with pytest.raises(TectumError, match=r"sound has stopped coming from microphone"):
            run(body, 250)


def test_an_unknown_microphone_lists_the_others(microphone, stream):
    microphone(2)
    with pytest.raises(TectumError, match=r"no microphone 'yeti'. Inputs found: .*pulse"):
        tectum.connect("desktop", camera=stream, mic="yeti")


def test_missing_portaudio_is_named(monkeypatch, stream):
    real_import = builtins.__import__

    def without_portaudio(name, *arguments, **keywords):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *arguments, **keywords)

    monkeypatch.setattr(builtins, "__import__", without_portaudio)
    with pytest.raises(TectumError, match="libportaudio2"):
        tectum.connect("desktop", camera=stream)


def test_old_pictures_are_dropped():
    sent = []

    def counting(number):
        sent.append(number)
        return jpeg(np.full((48, 64, 3), min(number, 255), np.uint8))

    with video_stream(counting) as address, tectum.connect("desktop", camera=address, mic="none") as body:
        body.reset()
        time.sleep(1.5)
        newest = sent[-1]
        obs = body.step(NOTHING)[0]
    assert obs["fresh"][SIGHT] and obs["image"][0, 0, 0] > newest - 15 > 10


def test_an_unplugged_camera_is_named_and_its_password_is_not():
    frame = jpeg(np.zeros((48, 64, 3), np.uint8))
    with video_stream(lambda number: frame if number < 20 else None) as address:
        secret = address.replace("://", "://me:hunter2@")
        with (
            tectum.connect("desktop", camera=secret, mic="none") as body,
            pytest.raises(TectumError) as error,
        ):
            run(body, 250)
    assert "stopped sending pictures" in str(error.value) and "hunter2" not in str(error.value)


def test_a_slow_camera_gets_a_notice_and_time(caplog):
    frame = jpeg(np.zeros((48, 64, 3), np.uint8))
    with video_stream(lambda number: frame if number > 40 else None) as address:
        tectum.connect("desktop", camera=address, mic="none").close()
    assert "allowing it 30 s" in caplog.text


def test_a_camera_that_is_not_there_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(camera, "enumerate_cameras", lambda _: [])
    (tmp_path / "notes.avi").write_text("not a video")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/video"
        for choice, cause in (
            (address, "no video comes"),
            ("Brio", "found: none"),
            (tmp_path / "notes.avi", "not a video"),
        ):
            with pytest.raises(TectumError, match=cause):
                tectum.connect("desktop", camera=str(choice), mic="none")


def test_a_camera_is_found_by_name_and_opened_on_the_main_thread(monkeypatch):
    listed = [
        SimpleNamespace(index=0, name="Integrated Camera"),
        SimpleNamespace(index=2, name="Logitech Brio"),
    ]
    opened = []

    def absent(number, backend):
        opened.append((number, threading.current_thread()))
        return SimpleNamespace(isOpened=lambda: False, read=lambda: (False, None), release=lambda: None)

    monkeypatch.setattr(camera, "enumerate_cameras", lambda _: listed)
    monkeypatch.setattr(camera, "OPENING_LIMIT_S", 0)
    monkeypatch.setattr(cv2, "VideoCapture", absent)
    with pytest.raises(TectumError, match=r"cannot open camera 2.*0 \(Integrated Camera\)"):
        tectum.connect("desktop", camera="brio", mic="none")
    assert opened == [(2, threading.main_thread())]


def test_a_video_file_plays_at_its_own_rate_and_ends_the_episode(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (64, 48))
    for level in range(10):
        writer.write(np.full((48, 64, 3), 20 * level, np.uint8))
    writer.release()
    with tectum.connect("desktop", camera=str(tmp_path / "clip.avi"), mic="none") as body:
        started = time.monotonic()
        body.reset()
        while not (result := body.step(NOTHING))[3]:
            pass
    assert time.monotonic() - started > 0.9
    assert result[0]["image"][0, 0, 0] == pytest.approx(180, abs=3)
