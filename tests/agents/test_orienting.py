"""The whole agent in the simulated room."""

import math

import numpy as np
import pytest
from rooms import REST

from tectum import Agent, load_rig
from tectum.agents.choice import make_agent
from tectum.agents.loop import run_episode
from tectum.body.rig import Microphones
from tectum.envs.tasks.find_speaker import FindSpeaker
from tectum.envs.tasks.goals import ShapeGoal


def talker(azimuth_deg, *turns_s, **more):
    return {"azimuth_deg": azimuth_deg, "distance_m": 1.5, "turns_s": turns_s, **more}


def lived(scene, agent=None, rig=None, seed=0, lesions=()):
    with FindSpeaker({"duration_s": 4, "room.posters": 0, "room.clutter": 0, **scene}, rig) as env:
        agent, steps = agent or Agent.newborn(env.rig), []
        for name in lesions:
            agent.lesion(name)
        run_episode(env, agent, [steps.append], seed=seed)
    return steps


def final_error(steps):
    return np.median([step.info["gaze_error_deg"] for step in steps[-25:]])


def yaws_deg(steps):
    return np.degrees([step.obs["joints"][0] for step in steps])


ASIDE = {"talkers": [talker(70, [0.6, 4], elevation_deg=12)]}


def test_it_turns_to_a_speaker_out_of_view_and_says_so():
    steps = lived(ASIDE)
    report = steps[-10].report
    assert final_error(steps) < 3
    assert math.degrees(report.target.azimuth) == pytest.approx(70, abs=4)
    assert np.mean([step.report.speaking for step in steps[-50:]]) > 0.8
    assert not any(step.report.speaking for step in steps[:15])
    assert {step.report.primitive for step in steps} >= {"rest", "saccade", "pursue"}


def test_the_target_is_where_the_integration_map_peaks():
    report = lived(ASIDE)[-10].report
    _, column = np.unravel_index(report.maps.integration.argmax(), report.maps.integration.shape)
    assert 180 - 3 * column == pytest.approx(math.degrees(report.target.azimuth), abs=10)
    assert report.confidence == pytest.approx(report.maps.integration.max())


def test_the_gaze_goes_through_the_integration_maps_weights():
    """Rewired so that each sound reaches the neurons 30° to its right, the map leads the head there."""
    agent = Agent.newborn()
    innate = agent.colliculus.maps.innate
    neurons = innate.from_auditory.neurons
    shifted = innate.from_auditory.model_copy(
        update={"neurons": neurons - neurons % 120 + (neurons + 10) % 120}
    )
    agent.colliculus.maps.innate = innate.model_copy(update={"from_auditory": shifted})
    assert yaws_deg(lived(ASIDE, agent, lesions=["sc.visual"]))[-1] == pytest.approx(40, abs=7)


def test_the_visual_map_takes_sight_alone():
    steps, deafened = lived(ASIDE), Agent.newborn()
    for step in steps:
        deafened.act(step.obs | {"audio": np.zeros_like(step.obs["audio"])})
        assert np.array_equal(deafened.report.maps.visual, step.report.maps.visual)
    assert steps[-1].report.maps.visual.max() > 0.3


def test_without_the_visual_map_it_finds_the_voice_but_no_speaker():
    steps = lived(ASIDE, lesions=["sc.visual"])
    assert yaws_deg(steps)[-1] == pytest.approx(70, abs=6)
    assert not any(step.report.speaking or step.report.maps.visual.any() for step in steps)


def test_without_the_auditory_map_it_must_scan():
    steps = lived(ASIDE, lesions=["sc.auditory"])
    assert "scan" in {step.report.primitive for step in steps}
    assert not any(step.report.maps.auditory.any() for step in steps)
    assert any(step.info["gaze_error_deg"] > 15 and step.obs["joints"][0] > 0.5 for step in steps)
    assert "scan" not in {step.report.primitive for step in lived(ASIDE)}


def test_it_tells_back_from_front():
    steps = lived({"talkers": [talker(90, [0.6, 2.2]), talker(-90, [2.6, 6])], "duration_s": 6})
    assert yaws_deg(steps)[55] > 80
    assert final_error(steps) < 3


SILENT_PAIR = {"talkers": [talker(11), talker(-11)], "room.saturation": 0.2, "room.furniture": False}


def test_it_looks_at_one_silent_face_until_it_has_had_enough_and_then_at_the_other():
    yaws = yaws_deg(
        lived(
            {**SILENT_PAIR, "duration_s": 5},
            Agent.newborn(config={"idra.satiation_s": 2, "policy.exploring": 0}),
        )
    )
    assert abs(yaws[40]) == pytest.approx(11, abs=2)
    assert yaws[100] == pytest.approx(-yaws[40], abs=3)


def test_without_novelty_or_a_policy_it_holds_still_while_no_one_speaks():
    assert np.ptp(yaws_deg(lived(SILENT_PAIR, lesions=["novelty", "policy"]))) < 0.5


def test_it_follows_a_walking_talker():
    walk = [{"time_s": 4, "azimuth_deg": 45, "distance_m": 1.8}]
    steps = lived({"talkers": [talker(-10, [0.4, 4], path=walk)]})
    assert np.mean([step.info["gaze_error_deg"] < 5 for step in steps[35:]]) > 0.9


def test_it_remembers_where_someone_sits():
    steps = lived({"talkers": [talker(60, [0.4, 2]), talker(-50, [2.3, 4])]})
    away = [each for each in steps[-1].report.candidates if each.face > 0.5 and each.box is None]
    assert any(abs(math.degrees(each.direction[0]) - 60) < 4 for each in away)


def test_a_voice_with_no_face_is_looked_at_once_and_then_ignored():
    scene = {
        "duration_s": 9,
        "talkers": [talker(-40, [3, 5])],
        "loudspeakers": [{"azimuth_deg": 60, "distance_m": 1.5, "turns_s": [[0.5, 2.5], [6, 9]]}],
    }
    yaws = yaws_deg(lived(scene, lesions=["novelty", "policy"]))
    assert yaws[:70].max() > 50
    assert yaws[110:125] == pytest.approx(-40, abs=5)
    assert yaws[125:].max() < 5


@pytest.mark.parametrize("side", [-1, 1])
def test_synchrony_picks_the_speaker_when_sound_has_no_direction_and_both_mouths_move(side):
    one_ear = load_rig().model_copy(update={"microphones": Microphones(positions_m=[(0, 0, 0.1)])})
    talkers = [talker(9 * side, [0.5, 6]), talker(-9 * side, [0.5, 6], level_db=-60)]
    steps = lived({"talkers": talkers, "duration_s": 6}, rig=one_ear)
    assert np.mean(side * yaws_deg(steps)[60:] > 5) > 0.8


def test_a_poster_beside_a_loudspeaker_teaches_hearing_nothing_and_a_talker_does():
    agent = Agent.newborn()
    poster = {"shape": "poster", "azimuth_deg": 15, "distance_m": 1.5}
    lived({"crowd.count": 0, "loudspeakers": [talker(0, [0.5, 4])], "objects": [poster]}, agent)
    assert agent.ears.learned.lessons == 0
    lived(ASIDE, agent)
    assert agent.ears.learned.lessons > 10


def test_the_head_never_dithers_in_a_hard_room():
    with FindSpeaker({"base": "hard", "duration_s": 12}) as env:
        steps = []
        run_episode(env, Agent.newborn(), [steps.append], seed=3)
    speeds = np.diff(yaws_deg(steps))
    fast = np.sign(speeds[abs(speeds) > 3])
    assert np.count_nonzero(np.diff(fast)) < 24


@pytest.mark.parametrize(("name", "within_deg"), [("music", 15), ("audio-only", 15), ("vision-only", 5)])
def test_each_baseline_finds_a_lone_talker_below_the_horizon(name, within_deg):
    scene = {"talkers": [talker(40, [0.6, 6], elevation_deg=-20)], "duration_s": 6, "room.rt60_s": 0}
    assert final_error(lived(scene, make_agent(name, load_rig(), 0))) < within_deg


def test_the_random_baseline_looks_about_in_both_axes():
    heads = np.array([step.obs["joints"][:2] for step in lived(ASIDE, make_agent("random", load_rig(), 1))])
    assert np.ptp(heads, axis=0).min() > 0.1


def test_a_deaf_agent_passes_a_silent_face_and_stays_with_moving_lips():
    steps = lived({"duration_s": 7, "talkers": [talker(0), talker(-45, [0, 7])]}, lesions=["sc.auditory"])
    assert abs(yaws_deg(steps[:50])).max() > 30
    assert final_error(steps) < 5


def test_a_head_that_is_held_still_asks_for_whoever_speaks():
    with FindSpeaker({"base": "easy", "talkers": [talker(15, [2, 3]), talker(-15, [3.5, 5])]}) as env:
        agent, (obs, _), asked = Agent.newborn(), env.reset(seed=0), []
        for _ in range(110):
            asked.append(agent.act(obs)[0])
            obs = env.step(REST)[0]
    assert asked[70] > 0.05 > -0.05 > asked[-1]


@pytest.mark.parametrize("side", [-1, 1])
def test_it_reads_which_way_a_face_turns(side):
    agent, yaws = Agent.newborn(), []
    with FindSpeaker({"base": "nursery", "duration_s": 3, "talkers": [talker(0, [0, 1])]}) as env:

        def turn(step):
            person = env.world.people[0]
            person.look_at(person.position + np.array([-1, 0.8 * side, 0]) if step.time_s > 1.5 else None)
            yaws.append(next((each.yaw for each in step.report.candidates if each.animacy > 0.5), 0))

        run_episode(env, agent, [turn], seed=0)
    assert abs(yaws[35]) < 0.4 < -side * yaws[-1] < 1.4


@pytest.mark.parametrize(("lesions", "found"), [((), True), (("policy",), False)])
def test_it_searches_for_a_liked_shape_that_is_out_of_view(lesions, found):
    agent = Agent.newborn()
    with ShapeGoal() as env:
        run_episode(env, agent, seed=0)
    agent.learning = False
    star = dict(shape="star", colour="grey", size_m=0.2, azimuth_deg=-80, distance_m=1.2)
    yaws = yaws_deg(lived({"base": "plain", "duration_s": 7, "objects": [star]}, agent, lesions=lesions))
    assert (abs(yaws[150:] + 80) < 5).all() == found


def test_with_one_microphone_it_goes_from_face_to_face_until_the_lips_fit():
    rig = {"base": "nao-v6", "microphones.positions_m": [[0, 0, 0.09]]}
    talkers = [talker(0), talker(45, [0.5, 4]), talker(-45, [4.5, 9])]
    steps = lived({"duration_s": 9, "talkers": talkers}, rig=rig)
    assert final_error(steps[:100]) < 5 > final_error(steps)


@pytest.mark.parametrize("hidden", ["profile", "mask", None])
def test_a_hidden_mouth_is_not_taken_for_a_silent_one(hidden):
    """The voice is a loudspeaker's at the head, so that no movement of the lips can give it away."""
    scene = {
        "talkers": [talker(0)],
        "loudspeakers": [{"azimuth_deg": 0, "distance_m": 1.6, "turns_s": [[3, 6]]}],
    }
    with FindSpeaker({"duration_s": 6, "room.posters": 0, "room.clutter": 0, **scene}) as env:
        agent, (obs, _), speaking = Agent.newborn(), env.reset(seed=1), []
        agent.lesion("policy")
        person = env.world.people[0]
        person.look_at(person.position + np.array([-0.2, 1, 0]) if hidden == "profile" else None)
        for _ in range(150):
            if hidden == "mask":
                column, row = map(round, env.world.view.pixel_of(person.position - [0.08, 0, 0.075]))
                obs["image"][row - 7 : row + 9, column - 13 : column + 14] = 170, 200, 220
            obs = env.step(agent.act(obs))[0]
            speaking.append(agent.report.speaking)
    assert np.mean(speaking[100:]) == pytest.approx(float(bool(hidden)), abs=0.25)
