"""The NAO body, against the virtual robot, over the real qi protocol."""

import socket
import sys
import time
from itertools import pairwise

import numpy as np
import pytest
from bench_body import GREY_A_RADIAN, TONES_HZ, Bench
from stepping import STILL, run, turned, until

import tectum
from tectum.body import nao
from tectum.body.observation import HEARING, SIGHT
from tectum.body.rig import RIGS
from tectum.errors import TectumError
from tectum.hardware.naoqi.link import sensor_key

pytestmark = pytest.mark.slow


@pytest.fixture
def commands(monkeypatch, serve):
    """Every setAngles that reaches the robot."""
    from tectum.virtual_nao.joints import VirtualJoints

    seen, command = [], VirtualJoints.command
    monkeypatch.setattr(VirtualJoints, "command", lambda *call: (seen.append(call[1:]), command(*call)))
    return seen


@pytest.mark.parametrize("rig", ["nao-v5", "nao-v6"])
def test_the_version_picks_the_rig_and_the_robots_own_motion_is_paused(serve, client, rig):
    robot = serve(Bench(rig), start="standing")
    session = client(robot)
    robot.life.aware = robot.life.idling = True
    session.service("ALMotion").setBreathEnabled("Body", True)
    with tectum.connect(robot.address) as body:
        assert body.rig == RIGS[rig].changed({"real": True})
        body.reset()
        assert not (robot.life.aware or robot.life.idling or robot.life.breathing)
        until(body, lambda obs: obs["joints"][nao.YAW] > 0.5, turned(1))
    assert (robot.life.state, robot.joints.posture) == ("disabled", "Stand")
    assert robot.joints.stiffness.all(), "it was stiff when it was found"


def test_sound_arrives_in_channel_order_and_without_seams(serve):
    with tectum.connect(serve().address) as body:
        body.reset()
        steps = run(body, 40)
    whole = [obs["audio"] for obs in steps[3:] if obs["fresh"][HEARING]]
    assert len(whole) > 20
    for sound in whole:
        assert np.abs(np.fft.rfft(sound, 16_000)).argmax(axis=1) == pytest.approx(TONES_HZ, abs=3)
    # A pure tone obeys x[n-1] + x[n+1] = 2 cos(w) x[n], across steps and blocks too.
    for earlier, later in pairwise(steps[3:]):
        if earlier["fresh"][HEARING] and later["fresh"][HEARING]:
            tone = np.hstack([earlier["audio"][0], later["audio"][0]])
            seams = tone[:-2] + tone[2:] - 2 * np.cos(2 * np.pi * TONES_HZ[0] / 16_000) * tone[1:-1]
            assert np.abs(seams).max() < 1e-3


def test_late_pictures_carry_their_age_and_the_pose_they_were_taken_at(serve):
    with tectum.connect(serve(delay_ms=100, fps=11).address) as body:
        body.reset()
        steps = [body.step(turned(1.2 * np.sin(step / 8)))[0] for step in range(100)]
    fresh = [obs for obs in steps if obs["fresh"][SIGHT]]
    assert 15 < len(fresh) < 60
    assert 0.05 <= np.median([obs["age"][SIGHT] for obs in fresh]) < 1, "whatever the robot's clock says"
    shown = np.array([(int(obs["image"][0, 0, 0]) - 128) / GREY_A_RADIAN for obs in fresh])
    assert np.ptp(shown) > 2
    assert np.median(np.abs(shown - [obs["pose"][SIGHT, nao.YAW] for obs in fresh])) < 0.08


def test_lost_sound_is_filled_and_flagged(serve):
    with tectum.connect(serve(loss=0.3).address) as body:
        body.reset()
        steps = run(body, 60)
    silent = [obs for obs in steps if not obs["audio"].any()]
    assert silent and not any(obs["fresh"][HEARING] for obs in silent)
    assert any(obs["fresh"][HEARING] for obs in steps)


def test_touch_comes_from_the_sensors_and_from_a_pat(serve):
    robot = serve()
    with tectum.connect(robot.address) as body:
        assert not body.reset()[0]["touch"].any()
        robot.memory.values[sensor_key("RHand/Touch/Back")] = 1.0
        assert until(body, lambda obs: obs["touch"].any())["touch"].tolist() == [0, 0, 1]
        body.touch_head()
        assert body.step(STILL)[0]["touch"].tolist() == [1, 0, 1]


def test_only_the_head_is_stiffened_and_all_is_put_back(serve):
    robot = serve(start="standing")
    robot.joints.stiffen(["Head", "LArm", "RArm"], 0.0)
    robot.joints.stiffen("HeadPitch", 0.25)
    with pytest.raises(ZeroDivisionError), tectum.connect(robot.address) as body:
        body.reset()
        obs = until(body, lambda obs: obs["joints"][nao.YAW] > 0.5, np.ones(10, np.float32))
        assert robot.joints.stiffness.tolist() == [1, 1] + [0] * 12 + [1] * 12
        assert obs["joints"][nao.ARMS] == pytest.approx(nao.REST[nao.ARMS])
        raise ZeroDivisionError
    assert robot.joints.stiffness.tolist() == [0, 0.25] + [0] * 12 + [1] * 12
    assert not robot.video.viewers and not robot.audio.listeners
    assert robot.joints.posture == "Stand"


def test_arms_move_when_asked(serve):
    robot = serve()
    with tectum.connect(robot.address, arms=True) as body:
        body.reset()
        until(body, lambda obs: abs(obs["joints"][2]) < 0.1, np.zeros(10, np.float32))
        assert robot.joints.stiffness.tolist() == [1] * 10 + [0] * 16
    assert not robot.joints.stiffness.any()


def test_no_action_makes_an_unsafe_command(serve, commands):
    rng = np.random.default_rng(0)
    rig = RIGS["nao-v6"].changed({"joints.speed_fraction": 0.2})
    with tectum.connect(serve(start="standing").address, rig=rig, arms=True) as body:
        body.reset()
        for _ in range(40):
            body.step(rng.choice([np.nan, np.inf, -np.inf, 1e9, -1e9, 1, -1, 0.7], 10))
        with pytest.raises(TectumError, match="shape"):
            body.step(np.zeros(3))
    assert len(commands) > 20
    for _, angles, speed_fraction in commands:
        low, high = nao.pitch_range(angles[nao.YAW])
        assert speed_fraction == 0.2 and low <= angles[nao.PITCH] <= high
        assert np.clip(angles, nao.LOW, nao.HIGH) == pytest.approx(angles)


def test_a_hot_neck_rests_until_it_cools_and_a_low_battery_is_reported(serve, caplog):
    robot = serve()
    neck = sensor_key("HeadYaw/Temperature")
    with tectum.connect(robot.address) as body:
        body.reset()
        until(body, lambda _: robot.joints.stiffness.any())
        robot.memory.values |= {neck: 80.0, sensor_key("Battery/Charge"): 0.1}
        until(body, lambda _: not robot.joints.stiffness.any())
        robot.memory.values[neck] = 70.0
        assert run(body, 30, turned(1))[-1]["joints"][nao.YAW] == pytest.approx(0, abs=1e-3)
        robot.memory.values[neck] = 60.0
        until(body, lambda obs: obs["joints"][nao.YAW] > 0.9, turned(1))
    assert caplog.text.count("battery is low (10%)") == caplog.text.count("HeadYaw is hot (80") == 1


@pytest.mark.parametrize("steps", [0, 5])
def test_a_neck_that_is_found_hot_and_stiff_is_left_loose(serve, commands, steps):
    robot = serve()
    robot.joints.stiffen("Head", 1.0)
    robot.memory.values[sensor_key("HeadPitch/Temperature", "Status")] = 1
    with tectum.connect(robot.address) as body:
        body.reset()
        if run(body, steps, turned(1)):
            until(body, lambda _: not robot.joints.stiffness.any())
    assert not commands and not robot.joints.stiffness.any()


def test_its_own_stale_handles_are_cleared_and_others_kept(serve, client):
    robot = serve()
    crashed = client(robot)
    video = crashed.service("ALVideoDevice")
    for name in ["Tectum"] * 6 + ["TectumFan"]:
        assert video.subscribeCamera(name, 0, 1, 11, 30)

    class Deaf:
        def processRemote(self, *_):
            pass

    crashed.registerService("Tectum", Deaf())
    crashed.service("ALAudioDevice").subscribe("Tectum")
    with tectum.connect(robot.address) as body:
        body.reset()
    assert list(robot.video.viewers) == ["TectumFan_0"]


def test_a_dropped_link_is_named_and_the_head_is_still_let_go(serve):
    robot = serve(drop_after_s=1)
    with (
        pytest.raises(TectumError, match=r"link to the robot .* dropped"),
        tectum.connect(robot.address) as body,
    ):
        body.reset()
        run(body, 200)
    assert not robot.joints.stiffness.any() and not robot.video.viewers


def test_a_frozen_robot_is_named(serve, caplog):
    with (
        pytest.raises(TectumError, match="stopped answering"),
        tectum.connect(serve(freeze_after_s=1).address) as body,
    ):
        body.reset()
        run(body, 200)
    assert "may still be stiff" in caplog.text


def test_sound_that_never_comes_is_named_and_can_be_done_without(serve):
    robot = serve(audio=False)
    with (
        pytest.raises(TectumError, match=r"no sound has come.*--audio-port"),
        tectum.connect(robot.address) as body,
    ):
        body.reset()
    with tectum.connect(robot.address, mic="none") as body:
        body.reset()
        started = time.monotonic()
        assert run(body, 10)[-1]["audio"].shape == (0, 640)
        assert time.monotonic() - started > 0.3, "the clock paces the steps"


def test_a_sound_service_that_takes_seconds_to_appear_is_waited_for(serve):
    robot = serve()
    find, visible_s = robot.audio.find_service, time.monotonic() + 3.5
    robot.audio.find_service = lambda name: find(name if time.monotonic() > visible_s else "NotYet")
    with tectum.connect(robot.address) as body:
        body.reset()
        until(body, lambda obs: obs["audio"].any())


def test_the_port_for_sound_can_be_fixed_and_one_in_use_is_named(serve):
    robot = serve()
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        with pytest.raises(TectumError, match=f"cannot listen .*{port}"):
            tectum.connect(robot.address, audio_port=port)
    with tectum.connect(robot.address, audio_port=port):
        socket.create_connection(("127.0.0.1", port)).close()


def test_either_sense_can_be_replaced(serve, stream, microphone):
    microphone(2)
    robot = serve()
    with tectum.connect(robot.address, camera=stream, mic="pulse") as body:
        body.reset()
        obs = until(body, lambda obs: obs["joints"][nao.YAW] > 0.5, turned(1))
        assert not robot.video.viewers and not robot.audio.listeners
    assert obs["image"].shape == (180, 320, 3) and obs["audio"].shape == (1, 640)


def test_an_unknown_version_needs_a_rig(serve):
    robot = serve()
    robot.system.naoqi = "2.9.5.1"
    with pytest.raises(TectumError, match=r"version .* is 2\.9"):
        tectum.connect(robot.address)
    tectum.connect(robot.address, rig="nao-v6").close()


@pytest.mark.parametrize(("listening", "cause"), [(False, "refused"), (True, "does not answer")])
def test_a_wrong_address_is_named(serve, listening, cause):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        with pytest.raises(TectumError, match=f"cannot connect to the robot at 127.0.0.1.*{cause}"):
            tectum.connect(f"nao://127.0.0.1:{ours.getsockname()[1]}")


@pytest.mark.parametrize("body", ["nao://", "nao://127.0.0.1:port", "nao://a:b@127.0.0.1", "robot"])
def test_a_malformed_body_is_refused(body):
    with pytest.raises(TectumError, match="nao://HOST"):
        tectum.connect(body)


def test_missing_qi_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "qi", None)
    with pytest.raises(TectumError, match="needs the qi package"):
        tectum.connect("nao://127.0.0.1:1")
