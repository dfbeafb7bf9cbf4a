"""The policy alone, on a body whose joints go straight to their targets and whose world is a few rules."""

import copy
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tectum import load_rig
from tectum.body import nao
from tectum.cognition import Primitive
from tectum.cognition.idra.config import IdraConfig
from tectum.cognition.idra.poses import PoseSense, body_code
from tectum.cognition.motor.config import PolicyConfig
from tectum.cognition.motor.habits import Habits
from tectum.cognition.motor.learned_policy import LearnedPolicy
from tectum.cognition.motor.policy import joint_targets
from tectum.cognition.percepts import Appraisal, Situation
from tectum.errors import TectumError

RIG, MINUTE = load_rig("nao-v6"), 1500
LEFT, RIGHT = 1, 2
# The left shoulder's pitch and roll, or their mirror image. They are no place where a head would look.
GOALS = {(LEFT, -0.8): (-0.9, 0.9), (LEFT, 0.8): (0.1, -0.2), (RIGHT, 0.8): (0.2, 1.1)}


class Low(Primitive):
    posture = (1.9, 0.1, -1.0, -0.3)


class Flap(Primitive):
    def angles(self, time_s):
        return (-1.2, 0.5 + 0.3 * math.sin(6 * time_s), 0.0, -0.5)


class Puppet:
    def __init__(self, seed=0, plugins=(), stored=None, **settings):
        self.policy = LearnedPolicy(RIG, PolicyConfig(**settings), stored or seed, plugins)
        self.body = PoseSense(IdraConfig().body, np.zeros((0, 4)))
        self.joints, self.steps = nao.REST.copy(), 0

    def step(self, learning, hand=0, categories=(), founded=(), **signals):
        obs = {"joints": self.joints.astype(np.float32), "touch": np.eye(3)[hand] * bool(hand)}
        if (code := body_code(obs)) is not None and learning:
            self.body.categorise(code, code)
        body = None if code is None else self.body.perceive(code)
        appraisal = Appraisal(
            np.array(categories), body=body, held_s=self.steps * 0.04, founded=founded, **signals
        )
        movements = self.policy.choose(Situation(obs, (), None, 0, appraisal, learning))
        moving = nao.ARMS if hand else np.s_[:]
        self.joints[moving] += np.clip(joint_targets(movements, nao.Nao()) - self.joints, -0.14, 0.14)[moving]
        self.steps += 1

    def holds(self, goals, steps, learning=False, signal=0.5):
        """For each hand and head yaw, whether the arm ends at the posture that is good there."""
        found = []
        for (hand, yaw), goal in goals.items():
            self.joints, there = np.r_[yaw, nao.REST[1:]], False
            for _ in range(steps):
                self.step(learning, hand, instinct=signal * there)
                there = (
                    math.dist(self.joints[2:4] if hand == LEFT else self.joints[6:8] * [1, -1], goal) < 0.35
                )
            found.append(there)
        return found

    def lives(self, steps, learning=True, pays=lambda step: None, pats=(), cue=lambda step: ()):
        """The steps at which each arm rose. A rise of the arm that `pays` is patted 0.9 s later."""
        rises, low, pats = ([], []), [True, True], set(pats)
        self.policy.reset()
        for step in range(steps):
            self.step(learning, categories=cue(step), surprise=float(step in pats))
            for side, pitch in enumerate(self.joints[[2, 6]]):
                if low[side] and pitch < -0.2:
                    rises[side].append(step)
                    pats |= {step + 22} if pays(step) == side else set()
                low[side] = pitch > 0.2 or (low[side] and pitch >= -0.2)
        return rises


def taught(seed=0, goals=GOALS, plugins=(), **options):
    puppet = Puppet(seed, plugins)
    puppet.holds(goals, 750, learning=True, **options)
    return puppet


@pytest.mark.parametrize("seed", range(3))
def test_late_pats_shape_one_arm_and_the_same_pats_at_other_times_do_not(seed):
    master, twin, side = Puppet(seed), Puppet(seed + 50), seed % 2
    rises = master.lives(3 * MINUTE, pays=lambda step: side)
    twin.lives(3 * MINUTE, pats=[step + 22 for step in rises[side]])
    shaped, yoked = (each.lives(MINUTE, learning=False) for each in (master, twin))
    assert len(shaped[side]) > 15
    assert max(map(len, [shaped[1 - side], *yoked])) < 5


def test_a_category_comes_to_choose_the_arm_and_a_new_one_in_its_place_does_not():
    def cue(step):
        return np.eye(2)[step // 250 % 2]

    rises = np.zeros((2, 2))  # by cue, and by arm
    for puppet in map(Puppet, range(3)):
        puppet.lives(6 * MINUTE, pays=lambda step: cue(step).argmax(), cue=cue)
        for side in 0, 1:
            rises[side] += [*map(len, puppet.lives(500, False, cue=lambda step, side=side: np.eye(2)[side]))]
    assert rises.diagonal().min() > 10
    assert rises[::-1].diagonal().max() < 4
    puppet.step(True, founded=(1,))
    assert "category 1" not in puppet.policy.values["right"].rows


def test_it_changes_arms_when_the_pats_do():
    puppet = Puppet()
    for side in 0, 1:
        puppet.lives(4 * MINUTE, pays=lambda step, side=side: side)
    left, right = puppet.lives(MINUTE, learning=False)
    assert len(right) > 15 and len(left) < 5


def test_it_babbles_at_the_rate_that_is_set_over_the_range_of_each_joint():
    puppet, angles = Puppet(babbling=12), []
    for _ in range(5 * MINUTE):
        puppet.step(True)
        angles.append(puppet.joints.copy())
    gestures = sum(sum(each) for name, each in puppet.policy.habits.counts.items() if name.startswith("left"))
    assert gestures / 5 == pytest.approx(12, rel=0.3)
    assert (np.ptp(angles, axis=0) / (nao.HIGH - nao.LOW))[nao.ARMS].min() > 0.55


@pytest.mark.parametrize(
    ("learning", "settings"), [(True, dict(babbling=0, exploring=0)), (False, dict(exploring=0))]
)
def test_it_can_be_made_to_keep_still(learning, settings):
    puppet = Puppet(**settings)
    for _ in range(2 * MINUTE):
        puppet.step(learning)
        assert np.allclose(puppet.joints, nao.REST)


@pytest.mark.parametrize("seed", range(3))
def test_it_learns_a_posture_for_each_hand_and_head_pose(seed):
    assert not any(Puppet(seed).holds(GOALS, 25))
    assert all(taught(seed).holds(GOALS, 25))


def test_it_learns_no_posture_without_a_signal():
    assert not any(taught(signal=0.0).holds(GOALS, 25))


def test_a_posture_is_relearned_when_the_world_changes():
    changed, found = {(LEFT, -0.8): (0.1, -0.2)}, []
    for puppet in map(taught, range(4)):
        puppet.holds(changed, 3000, learning=True)
        found.append(puppet.holds(GOALS | changed, 25))
    relearned, *kept = np.sum(found, axis=0)
    assert relearned >= 3
    assert kept == [4, 4]


def test_with_learning_off_nothing_learned_changes():
    puppet = taught()
    before = copy.deepcopy(puppet.policy.stored().model_dump())
    puppet.holds({(RIGHT, -1.5): (0.0, 0.0)} | GOALS, 50)
    puppet.lives(200, learning=False, pats=[50])
    np.testing.assert_equal(puppet.policy.stored().model_dump(), before)


def test_an_added_primitive_reaches_what_the_innate_ones_cannot():
    low = {(LEFT, 0.0): (1.7, 0.1)}
    assert taught(goals=low).holds(low, 25) == [False]
    assert taught(goals=low, plugins=[Low()]).holds(low, 25) == [True]


def test_skills_survive_a_new_primitive():
    before = taught()
    grown = Puppet(plugins=[Low()], stored=before.policy.stored())
    grown.body = before.body
    assert all(grown.holds(GOALS, 25))


def test_a_primitive_can_be_a_movement():
    puppet, rolls = Puppet(plugins=[Flap()]), []
    for _ in range(60):
        puppet.step(False, LEFT)
        rolls.append(puppet.joints[3])
    assert np.ptp(rolls[30:]) == pytest.approx(0.6 / 5, abs=0.01)


@pytest.mark.parametrize("posture", [(), (1, 2, 3), (0, 0, 0, math.nan), "high", (0, (1, 2), 0, 0)])
def test_a_faulty_primitive_is_named(posture):
    with pytest.raises(TectumError, match="'faulty' must give 4 angles"):
        Puppet(plugins=[type("Faulty", (Primitive,), {"posture": posture})()])


@given(st.lists(st.tuples(st.integers(0, 2), st.floats(0, 1), st.floats(0, 1.4)), max_size=12))
def test_whatever_it_feels_its_tables_can_be_stored(moments):
    puppet = Puppet(patience_s=0.04, memory=2)
    for hand, instinct, surprise in moments:
        for _ in range(10):
            puppet.step(True, hand, instinct=instinct, surprise=surprise)
    assert all((each.table[:, 0] >= 0).all() for each in puppet.policy.stored().values.values())


def test_the_record_of_habits_keeps_its_totals_in_bounded_space():
    habits = Habits(period_steps=1)
    for _ in range(1000):
        habits.live(0.5)
        habits.count("left", "wave")
    assert [(sum(each), len(each) <= 120) for each in habits.counts.values()] == [(500, True), (1000, True)]
