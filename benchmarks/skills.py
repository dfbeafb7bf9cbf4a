"""What the policy learns: shaped movements, cues, the mobile, reaching, search, gaze following and free play.

python benchmarks/skills.py [MEASURE ...] [--seeds N] [--first SEED]

The shaping measures pat from outside any task, by writing to the observation, up to 1 s late.
"""

import argparse
import math

import gymnasium as gym
import numpy as np
from joblib import Parallel, delayed

import tectum
from tectum.body.geometry import angle_between
from tectum.body.observation import STEP_S, steps_in
from tectum.envs import voices
from tectum.envs.scenes import load_scene

GREY = (110, 110, 110)
MIRROR = np.array([1, -1, -1, -1])
# What is patted: a joint of the left arm or the head, and the angles that it must pass in turn.
MOVEMENTS = {
    "rise": (2, 0.2, -0.2),
    "aside": (3, 0.5, 0.9),
    "bend": (5, -0.7, -1.1),
    "back": (2, 1.5, 1.75),
    "turn": (0, 0.2, 0.5),
}


class Crossing:
    """Tells each time that one side makes a movement."""

    def __init__(self, movement, side):
        self.joint, self.start, self.end = MOVEMENTS[movement]
        self.side, self.ready = side, False

    def __call__(self, joints):
        own = np.r_[-joints[0], joints[1], joints[6:] * MIRROR] if self.side else joints
        progress = (own[self.joint] - self.start) / (self.end - self.start)
        done, self.ready = self.ready and progress > 1, progress < 0 or (self.ready and progress <= 1)
        return done


def life(agent, task, seed, learning=True, **options):
    """Yields each step's number, world, observation and info. The observation may be changed."""
    with gym.make(tectum.TASKS[task][0], **options).unwrapped as env:
        (obs, info), over, step = env.reset(seed=seed), False, 0
        agent.reset()
        agent.learning = learning
        while not over:
            yield step, env, obs, info
            obs, _, _, over, info = env.step(agent.act(obs))
            step += 1


def scored(agent, task, seed, learning=True, **options):
    steps = [(env, info) for _, env, _, info in life(agent, task, seed, learning, **options)]
    return steps[0][0].score([info for _, info in steps])


def room(agent, seed, seconds, learning=True, **scene):
    table = load_scene("nursery", "nursery").changed({"duration_s": seconds, **scene})
    return life(agent, "playroom", seed, learning, scene=table)


def pat(obs, step, pats):
    obs["touch"][0] = any(0 <= step - each < 8 for each in pats[-3:] if each <= step)


def newborn(seed, *lesions):
    agent = tectum.Agent.newborn(seed=seed)
    for name in lesions:
        agent.lesion(name)
    return agent


def rates(agent, seed, movement):
    """Movements a minute of the side that was patted and of the other, frozen and in another room."""
    sides = [Crossing(movement, seed % 2), Crossing(movement, 1 - seed % 2)]
    return np.sum(
        [[each(obs["joints"]) for each in sides] for _, _, obs, _ in room(agent, seed + 500, 60, False)], 0
    )


def shaped(seed, movement="rise", yoked=False):
    """Five minutes of pats. The yoked agent gets them at the same times."""
    agent, rng, paid, pats = newborn(seed), np.random.default_rng(seed), Crossing(movement, seed % 2), []
    for step, _, obs, _ in room(agent, seed, 300):
        if paid(obs["joints"]):
            pats.append(step + steps_in(rng.uniform(0, 1)))
        pat(obs, step, pats)
    figures = dict(zip(("patted", "other"), rates(agent, seed, movement), strict=True))
    if yoked:
        twin = newborn(seed + 10_000)
        for step, _, obs, _ in room(twin, seed, 300):
            pat(obs, step, [each for each in pats if each <= step])
        figures |= zip(("yoked", "yoked_other"), rates(twin, seed, movement), strict=True)
    return figures | {"pats": len(pats)}


def cue_trials(agent, seed, kind, seconds, learning):
    """One of two cues stands ahead for 4 s in every 6. The first arm to rise meanwhile is its choice."""
    rng, rises, pats, choices = (
        np.random.default_rng([seed, learning]),
        [Crossing("rise", side) for side in (0, 1)],
        [],
        [],
    )
    drawn = np.random.default_rng(seed)
    shapes, faces = (
        drawn.permutation(["star", "cross", "ring", "triangle", "heart"])[:2],
        drawn.choice(900, 2, False),
    )
    for step, env, obs, _ in room(agent, seed + 500 * (not learning), seconds, learning):
        world, moment = env.world, step % steps_in(6)
        if not step:
            place = world.place(0, world.layout.gaze_elevation, 1.2)
            cues = [
                world.add_person(place, int(face))
                if kind == "person"
                else world.add_shape(shape, GREY, 0.2, place)
                for shape, face in zip(shapes, faces, strict=True)
            ]
        if moment == 0:
            for each in cues:
                each.show(False)
            cue = None
        elif moment == steps_in(2):
            cue, place = (
                int(rng.integers(2)),
                world.place(rng.uniform(-0.15, 0.15), world.layout.gaze_elevation, 1.2),
            )
            cues[cue].move_to(place) if kind == "person" else world.present(cues[cue], place)
            cues[cue].show()
            choices.append(math.nan)
        risen = [each(obs["joints"]) for each in rises]
        if cue is not None and any(risen) and math.isnan(choices[-1]):
            choices[-1] = float(risen[cue] and not risen[1 - cue])
            pats += [step + steps_in(rng.uniform(0, 1))] * int(choices[-1] and learning)
        pat(obs, step, pats)
    return np.array(choices)


def cued(seed, kind, *lesions):
    agent = newborn(seed, *lesions)
    late = cue_trials(agent, seed, kind, 600, True)[-20:]
    choices = cue_trials(agent, seed, kind, 120, False)
    made = choices[~np.isnan(choices)]
    return {
        "right": made.mean() if len(made) else math.nan,
        "chose": len(made) / len(choices),
        "late_learning": np.nansum(late) / len(late),
    }


def mobile(seed):
    agent, figures = newborn(seed), {}
    for phase in "baseline", "learn", "yoked", "switch":
        if phase == "learn":
            twin = agent.copy()
        score = scored(twin if phase == "yoked" else agent, "mobile", seed, phase=phase, pairing=seed % 2)
        figures |= {f"{phase}_{arm}": score[f"{arm}_m_s"] for arm in ("tied", "free")}
    return figures


def taught(agent, seed, shape, colour, other=None):
    """A shape is held up eight times with pats, in turn with any other that gets none."""
    for step, env, obs, _ in room(agent, seed, 64):
        world, (trial, moment) = env.world, divmod(step, steps_in(4))
        if not step:
            things = [
                world.add_shape(*each, 0.16, (0, 0, -5))
                for each in ((shape, colour), other or (shape, colour))
            ]
        place = world.place(0.05 * math.sin(step / 6), world.layout.gaze_elevation, 0.9)
        world.present(things[trial % 2], place if 25 <= moment < 90 else (0, 0, -5))
        obs["touch"][0] = (trial % 2 == 0 or not other) and moment in (*range(50, 58), *range(75, 83))


def first_touched(agent, seed, toys):
    """Which of two toys that hang ahead, one on each side, a hand touches first."""
    objects = [
        dict(shape=shape, colour=colour, size_m=0.04, hanging=True, position_m=[0.2, side * 0.045, 1.24])
        for (shape, colour), side in zip(toys, np.array([1, -1]) * (-1) ** seed, strict=True)
    ]
    for _, env, _, _ in room(agent, seed, 8, False, objects=objects):
        for _, body in env.world.physics.touches:
            return [toy.body for toy in env.world.physics.toys].index(body)
    return math.nan


def reach(seed):
    agent = newborn(seed)
    figures = {"newborn": scored(agent, "reach", seed, False, phase="test")["reached"]}
    scored(agent, "reach", seed, phase="learn")
    figures |= {
        key: value
        for key, value in scored(agent, "reach", seed, False, phase="test").items()
        if key != "missing"
    }
    rng = np.random.default_rng(seed)
    colours = rng.permutation([(220, 30, 30), (30, 60, 220), (30, 180, 40), (230, 200, 20)])[:2].tolist()
    toys = list(
        zip(rng.permutation(["star", "cross", "heart", "triangle"])[:2].tolist(), colours, strict=True)
    )
    for name, liked in ("untaught_first", None), ("liked_first", toys):
        if liked:
            taught(agent, seed, *toys[0], toys[1])
        firsts = np.array([first_touched(agent, 10 * seed + trial, toys) for trial in range(6)])
        figures[name] = np.mean(firsts[~np.isnan(firsts)] == 0) if (~np.isnan(firsts)).any() else math.nan
    return figures | {"touched_either": np.mean(~np.isnan(firsts))}


def search(seed, *lesions):
    """A liked shape stands 45 to 100° aside. After 20 s someone speaks for 1.5 s, from the other side."""
    agent, rng = newborn(seed, *lesions), np.random.default_rng(seed)
    shape, colour = rng.choice(["star", "cross", "heart", "triangle"]), [GREY, (30, 60, 220)][seed % 2]
    taught(agent, seed, shape, colour)
    azimuth, looks = math.radians(rng.choice([-1, 1]) * rng.uniform(45, 100)), []
    for step, env, _, _ in room(agent, seed + 500, 30, False):
        world = env.world
        if not step:
            thing = world.add_shape(
                shape, colour, 0.16, world.place(azimuth, world.layout.gaze_elevation, 0.9)
            )
            speaker = world.add_sound(world.place(-math.copysign(0.3, azimuth), 0, 1.5))
        if step == steps_in(20):
            speaker.say(voices.sentences("john")[0][:24_000])
        looks.append(
            math.degrees(angle_between(world.view.rotation[:, 0], thing.position - world.view.origin)) < 5
        )
    before, after = np.array(looks[: steps_in(20)]), np.array(looks[steps_in(21.5) :])
    first_s, back_s = (STEP_S * each.argmax() if each.any() else math.inf for each in (before, after))
    distracted = before[-1] and not all(looks[steps_in(20) : steps_in(21.5)])
    return {
        "within_6_s": first_s <= 6,
        "share": before.mean(),
        "back_within_1.5_s": back_s <= 1.5 if distracted else math.nan,
    }


def following(seed, phase="learn"):
    agent = newborn(seed)
    scored(agent, "gaze-following", seed, phase=phase, pairing=seed % 2)
    score = scored(agent, "gaze-following", seed, False, phase="test", pairing=seed % 2)
    return {key: score[key] for key in ("followed", "turned")}


def played(agent, seed, scene, yoke=None):
    """The steps at which it earned a pat. With `yoke`, it feels a pat at those steps and no others."""
    earned, felt = [], np.zeros(steps_in(scene.duration_s) + 8)
    for step in yoke or ():
        felt[step : step + 8] = 1
    for step, _, obs, info in life(agent, "playroom", seed, scene=scene, pairing=seed % 2):
        earned += [step] * int(info["pat"])
        if yoke is not None:
            obs["touch"][0] = felt[step]
    return earned


def playroom(seed, *lesions, yoked=False):
    """Twenty minutes. Then it is frozen, and the adults stand silent in another room, each on each side."""
    agent, scene = newborn(seed, *lesions), load_scene("playroom", "playroom").changed({"duration_s": 1200})
    pats = played(agent, seed, scene)
    figures = {"pats_per_min": sum(step >= steps_in(900) for step in pats) / 5}
    looks = []
    for side in 1, -1:
        talkers = [
            dict(
                face=each.face,
                voice=each.voice,
                azimuth_deg=side * each.azimuth_deg / 2,
                elevation_deg=4,
                turns_s=[],
            )
            for each in scene.talkers
        ]
        looks += [info["looking_at"] for *_, info in room(agent, seed + 500, 8, False, talkers=talkers)]
    figures["preference"] = looks.count(seed % 2) / max(len(looks) - looks.count(-1), 1)
    if yoked:
        earned = played(newborn(seed + 10_000), seed, scene, pats)
        figures["yoked"] = sum(step >= steps_in(900) for step in earned) / 5
    return figures


MEASURES = {
    **{name: lambda seed, name=name: shaped(seed, name) for name in MOVEMENTS},
    "rise_yoked": lambda seed: shaped(seed, yoked=True),
    "shape_cue": lambda seed: cued(seed, "shape"),
    "person_cue": lambda seed: cued(seed, "person"),
    "cue_no_cm": lambda seed: cued(seed, "shape", "cm"),
    "mobile": mobile,
    "reach": reach,
    "search": search,
    "search_no_policy": lambda seed: search(seed, "policy"),
    "following": following,
    "following_unpaired": lambda seed: following(seed, "unpaired"),
    "playroom": playroom,
    "playroom_yoked": lambda seed: playroom(seed, yoked=True),
    "playroom_no_policy": lambda seed: playroom(seed, "policy"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(MEASURES))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--workers", type=int, default=-1)
    options = parser.parse_args()
    for name in options.measures or MEASURES:
        seeds = range(options.first, options.first + options.seeds)
        rows = Parallel(options.workers)(delayed(MEASURES[name])(seed) for seed in seeds)
        for key in rows[0]:
            each = np.array([row[key] for row in rows], float)
            known = each[~np.isnan(each)]
            mean, error = (
                (known.mean(), known.std() / max(len(known) - 1, 1) ** 0.5) if len(known) else (math.nan,) * 2
            )
            print(
                f"{name} {key}: {mean:.3f} ± {error:.3f} in {len(known)} seeds",
                each.round(2).tolist(),
                flush=True,
            )


if __name__ == "__main__":
    main()
