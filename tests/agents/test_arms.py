"""The agent's arms in the simulated room: safety, seeing its hands, nearness, reaching and contingency."""

import math

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from tectum import Agent, PrimitiveActions, TectumError, load_rig
from tectum.agents.loop import run_episode
from tectum.body import nao
from tectum.body.action import to_action
from tectum.body.geometry import Viewpoint, aim, angle_between
from tectum.cognition import Movement, Policy, Primitive
from tectum.cognition.motor.safety import ArmGuard, safe_postures
from tectum.cognition.percepts import HandSighting
from tectum.envs.scenes import load_scene
from tectum.envs.tasks.find_speaker import FindSpeaker
from tectum.envs.tasks.mobile import Mobile
from tectum.envs.tasks.playroom import Playroom
from tectum.view.inspection import page

RIG, NAO = load_rig("nao-v6"), nao.Nao()


def nursery(seconds, **scene):
    return Playroom(load_scene("nursery", "nursery").changed({"duration_s": seconds, **scene}))


def ball(*position_m, size_m=0.044, hanging=True):
    return [dict(shape="sphere", colour="red", size_m=size_m, hanging=hanging, position_m=position_m)]


def fingertips(posture):
    return np.array(NAO.skeleton(posture.tolist()).fingertips)


class Reckless(Policy):
    """Any posture at all, with both arms and the head, twice a second."""

    steps = 0

    def choose(self, situation):
        self.steps += 1
        angles = np.random.default_rng(self.steps // 14).uniform(nao.LOW, nao.HIGH)
        angles[[3, 7]] = angles[[3, 7]].clip(-0.3, 0.3)
        parts = {"head": angles[:2], "left": angles[2:6], "right": angles[6:] * NAO.arms[1].mirror}
        return {
            part: Movement(
                type("Any", (Primitive,), {"posture": pose, "part": "head" if part == "head" else "arm"})()
            )
            for part, pose in parts.items()
        }


@pytest.mark.parametrize(("guarded", "posture"), [(True, "stand"), (True, "sit"), (False, "stand")])
def test_no_primitive_brings_an_arm_against_the_robot(guarded, posture):
    agent, contacts = Agent.newborn(plugins=[Reckless]), []
    if not guarded:
        agent.guard.lead = lambda wanted, measured: wanted
    with nursery(20, **{"robot.posture": posture}) as env:

        def note(step):
            body = env.world.robot.body
            contacts.extend(
                each for each in env.world.stage.client.getContactPoints(body, body) if each[8] < 0
            )

        run_episode(env, agent, [note], seed=0)
    assert bool(contacts) != guarded


@given(st.integers(0, 10**6))
def test_the_guard_keeps_to_the_speed_cap_and_always_finds_the_way_back_to_rest(seed):
    guard, rng, joints = ArmGuard(RIG), np.random.default_rng(seed), nao.REST
    for goal in *rng.uniform(nao.LOW, nao.HIGH, (3, 10)), nao.REST, nao.REST, nao.REST:
        for _ in range(20):
            before, joints = joints, guard.lead(goal, joints)
            assert (abs(joints - before) <= 0.5 * 0.04 * nao.TOP_SPEED + 1e-9)[nao.ARMS].all()
            assert min(NAO.clearance([joints[arm.joints] * arm.mirror for arm in NAO.arms])) > 0
    assert joints == pytest.approx(nao.REST)


def test_the_skeleton_agrees_with_the_simulator():
    with nursery(2) as env:
        env.reset(seed=0)
        for _ in range(30):
            obs = env.step(to_action(np.array([0, 0, -0.4, 0.7, 0.9, -1.1, *nao.REST[6:]])))[0]
        hand = np.subtract(env.world.robot.hand(0)[0], env.world.robot.neck)
    assert math.dist(hand, NAO.skeleton(obs["joints"][2:6].tolist()).hand) < 0.014


@pytest.mark.parametrize("side", [0, 1])
def test_it_sees_the_tip_of_an_arm_that_moves(side):
    retina, errors = Agent.newborn().retina, []
    with nursery(4) as env:
        env.reset(seed=1)
        for step in range(100):
            angles, arm = nao.REST.copy(), NAO.arms[side]
            angles[0], angles[arm.joints] = (
                0.4 - 0.8 * side,
                (0.35 * math.sin(step / 4) - 0.35, 0.1, 0, -0.4) * arm.mirror,
            )
            obs = env.step(to_action(angles))[0]
            retina.see(obs)
            if seen := retina.watch_hands(obs):
                errors.append(math.degrees(angle_between(seen.ray, fingertips(seen.posture) - seen.eye)))
    assert len(errors) > 20
    assert np.median(errors) < 5


def sighted(agent, count=900):
    """Show it its fingertips as the eyes would find them, 2° off, with one sighting in six a stray."""
    rng, postures = np.random.default_rng(0), safe_postures(RIG)
    ahead = [
        each
        for each in postures.astype(float)
        if fingertips(each)[0] > 0.1 and abs(fingertips(each)[2]) < 0.12
    ]
    for number, posture in enumerate(rng.choice(ahead, count)):
        eye = Viewpoint(
            RIG.camera, *(aim(RIG.camera, fingertips(posture)) + rng.uniform(-0.3, 0.3, 2))
        ).origin
        ray = fingertips(posture) - eye
        ray = ray / np.linalg.norm(ray) + rng.normal(0, 0.025 if number % 6 else 0.5, 3)
        agent.policy.hand_map.learn(HandSighting(posture, eye, ray / np.linalg.norm(ray)))
    return np.array(ahead)


@pytest.fixture(scope="module")
def practised():
    agent = Agent.newborn()
    return agent, sighted(agent)


def test_lines_of_sight_teach_it_where_its_hand_goes(practised):
    agent, postures = practised
    truth = np.array([fingertips(each) for each in postures])
    errors = [
        np.median(np.linalg.norm(each.policy.hand_map.tip(postures) - truth, axis=1))
        for each in (agent, Agent.newborn())
    ]
    assert errors[0] < 0.025 and errors[1] > 0.08


@pytest.mark.parametrize("place", [(0.2, 0.08, 1.24), (0.19, -0.07, 1.22), (0.22, 0.0, 1.265)])
def test_it_ranges_and_touches_a_near_toy_once_it_has_watched_its_hands(practised, place):
    touched = []
    for agent in practised[0].copy(), Agent.newborn():
        agent.learning, steps = False, []
        with nursery(3, objects=ball(*place)) as env:
            run_episode(env, agent, [steps.append], seed=0)
            toy = np.subtract(place, env.world.robot.neck)
        touched.append(any(step.info["touching"] for step in steps))
        assert min(math.dist(each.position, toy) for step in steps for each in step.report.candidates) < 0.03
    assert touched == [True, False]


def test_it_does_not_reach_for_a_far_toy_that_looks_as_large(practised):
    agent, steps = practised[0].copy(), []
    agent.learning = False
    with nursery(3, objects=ball(1.0, 0.2, 1.24, size_m=0.28, hanging=False)) as env:
        run_episode(env, agent, [steps.append], seed=0)
    assert any(step.report.situation == "a still object" for step in steps)
    assert {(step.report.left_primitive, step.report.right_primitive) for step in steps} == {("rest", "rest")}


@pytest.mark.parametrize("phase", ["learn", "test", "yoked"])
def test_only_a_mobile_that_answers_its_arm_is_felt_as_contingent(phase):
    agent, answers = Agent.newborn(seed=1, config={"policy.babbling": 15}), []
    with Mobile(phase=phase) as env:
        run_episode(
            env,
            agent,
            [
                lambda step: answers.append(
                    agent.mind.recent.felt[1] == "contingency" and agent.mind.recent.felt[0]
                )
            ],
            seed=1,
            max_steps=1250,
        )
    assert (np.mean(answers[-500:]) > 0.02) == (phase == "learn")


def test_its_arms_stay_out_of_the_picture_of_a_speaker():
    agent, moving, hiding = Agent.newborn(config={"policy.babbling": 30}), [], []
    with FindSpeaker({"duration_s": 20}) as env:

        def note(step):
            if step.report.speaking:
                moving.append(step.report.left_primitive != "rest")
                hiding.append(sum(map(env.world.pixels_seen, env.world.robot._parts[1:])) > 0)

        run_episode(env, agent, [note], seed=0)
    assert np.mean(moving) > 0.15
    assert np.mean(hiding) < 0.03


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_an_outside_learner_gets_the_primitives_as_discrete_actions():
    with PrimitiveActions(nursery(5)) as env:
        check_env(env, skip_render_check=True, skip_close_check=True)
        env.reset(seed=0)
        still = [env.step(0)[0]["joints"] for _ in range(60)]
        env.step(env.primitives.index("right overhead"))
        env.step(env.primitives.index("head look left"))
        moved = np.array([env.step(0)[0]["joints"] for _ in range(60)])
        with pytest.raises(TectumError, match="whole number from 0 to"):
            env.step(99)
    assert np.ptp(still, axis=0)[nao.ARMS].max() < 0.01
    assert moved[:, 6].min() < -0.8 < 1.3 < moved[-1, 6]
    assert moved[:, 0].max() > still[-1][0] + 0.6


def test_its_own_arms_leave_no_objects_behind():
    agent, steps = Agent.newborn(seed=1, config={"policy.babbling": 14}), []
    with nursery(40) as env:
        run_episode(env, agent, [steps.append], seed=1)
    assert agent.policy.hand_map.learned.seen > 10
    assert not any(each.shown for step in steps for each in step.report.candidates)


def test_a_shaped_movement_is_listed_shown_and_kept(tmp_path):
    agent, steps = Agent.newborn(seed=0, config={"policy.babbling": 14}), []
    with nursery(45) as env:

        def pat(step):
            env.world.touch[0] = step.obs["joints"][2] < -0.2

        run_episode(env, agent, [pat], seed=1)
        agent.save(tmp_path / "shaped.tectum")
        loaded = Agent.load(tmp_path / "shaped.tectum")
        loaded.learning = False
        run_episode(env, loaded, [steps.append], seed=2, max_steps=250)
    best = next(each for each in loaded.skills() if each.situation == "anywhere")
    assert (best.part, best.worth > 0.5) == ("left", True)
    assert np.mean([step.report.left_primitive != "rest" for step in steps]) > 0.25
    assert {step.report.right_primitive for step in steps} == {"rest"}
    assert f"<td>{best.recipe}</td>" in page(loaded, "shaped")


def test_it_watches_no_hand_on_a_robot_whose_arms_are_switched_off():
    agent, looks = Agent.newborn(config={"policy.babbling": 20}), set()
    with nursery(20) as env:
        obs = env.reset(seed=0)[0]
        for _ in range(500):
            obs = env.step(np.concatenate([agent.act(obs)[:2], to_action(nao.REST)[2:]]))[0]
            looks.add(agent.report.primitive)
    assert "scan" in looks
    assert "watch hand" not in looks
