"""How well the agent finds the speaker in the simulated room.

python benchmarks/gaze.py [MEASURE ...] [--seeds N] [--first SEED] [--workers N]

Every episode starts from a newborn, which learns as it goes.
"""

import argparse
import math

import numpy as np
from joblib import Parallel, delayed

import tectum
from tectum.agents.choice import make_agent
from tectum.agents.loop import run_episode
from tectum.body.action import to_angles
from tectum.body.observation import STEP_S
from tectum.envs.tasks.find_speaker import FindSpeaker

ROOMS = {
    "standard": "standard",
    "delayed": "delayed",
    "hard": "hard",
    "easy": "easy",
    "party": "party",
    "near, 0.5 to 1 m": {"crowd.distance_m": [0.5, 1], "crowd.apart_deg": 45},
    "far, 3 to 4 m": {"crowd.distance_m": [3, 4], "crowd.elevation_deg": [-8, 8]},
    "grey camera": {"camera.grey": True},
    "seated, leaning back": "seated",
    "darkest skin": {"crowd.skin_tone": 0.0},
    "lightest skin": {"crowd.skin_tone": 1.0},
    "hard, darkest skin": {"base": "hard", "crowd.skin_tone": 0.0},
    "hard, lightest skin": {"base": "hard", "crowd.skin_tone": 1.0},
}


def episode(scene, seed, agent=None):
    with FindSpeaker(scene) as env:
        policy, steps = make_agent(agent, env.rig, seed), []
        run_episode(env, policy, [lambda step: steps.append((step.info, step.obs["joints"]))], seed=seed)
        infos, joints = zip(*steps, strict=True)
        return env.score(infos)["gaze_on_target"], np.array(joints)


def gaze_on_target(*setup):
    return episode(*setup)[0]


def express_saccade(seed):
    """Two silent faces 15° either side, and the head held between them until one speaks."""
    rng = np.random.default_rng(seed)
    side, start_s = rng.choice([-1, 1]), round(rng.uniform(2, 3) / STEP_S) * STEP_S
    talkers = [
        {
            "azimuth_deg": 15 * where,
            "distance_m": 1.5,
            "turns_s": [[start_s, start_s + 2]] * int(where == side),
        }
        for where in (-1, 1)
    ]
    with FindSpeaker({"talkers": talkers}) as env:
        agent, (obs, _) = make_agent(None, env.rig, seed), env.reset(seed=seed)
        ahead, first_step, before = agent.act(obs), round(start_s / STEP_S), 0.0
        for step in range(first_step + 25):
            obs = env.step(ahead)[0]
            yaw = math.degrees(to_angles(agent.act(obs), env.rig)[0])
            if step < first_step:
                before = yaw
                continue
            # A turn's first sample leaves the mouth as its step begins.
            elapsed_ms = 1000 * ((step + 1 - first_step) * STEP_S - 1.5 / 343)
            if abs(yaw - before) > 7:
                return elapsed_ms, yaw * side > 7, True
    # It was already asking for one of the faces, and never changed.
    return math.inf, before * side > 7, before * side < 7


def stillness(scene, seed):
    """The share of steps, from 2 s after the only turn, in which the head turns faster than 2°/s."""
    joints = episode(scene, seed)[1][round(8 / STEP_S) :, :2]
    return np.mean(np.linalg.norm(np.diff(joints, axis=0), axis=1) / STEP_S > math.radians(2))


def show(name, figures):
    print(f"{name:28} {np.mean(figures):6.1%} ± {np.std(figures) / math.sqrt(len(figures)):.1%}", flush=True)


def rooms(run, seeds):
    for name, scene in ROOMS.items():
        show(name, run(delayed(gaze_on_target)(scene, seed) for seed in seeds))


def baselines(run, seeds):
    for name in ("random", "vision-only", "audio-only", "music"):
        show(name, run(delayed(gaze_on_target)("standard", seed, name) for seed in seeds))


def express(run, seeds):
    trials = np.array(
        run(delayed(express_saccade)(seed) for seed in range(seeds[0], seeds[0] + 4 * len(seeds)))
    )
    latency_ms, correct, _ = trials[trials[:, 2] > 0].T
    print(
        f"express saccade: median {np.median(latency_ms):.0f} ms, {correct.mean():.0%} correct, in the"
        f" {len(correct)} of {len(trials)} trials where it was not already asking for the speaker"
    )


def silence(run, seeds):
    never = {"turns.pause_s": 1000, "duration_s": 20}  # one turn, and then nothing
    for name, scene in {"standard": never, "hard": {"base": "hard", "crowd.radios": 0, **never}}.items():
        show(f"moving in silence, {name}", run(delayed(stillness)(scene, seed) for seed in seeds))


def one_microphone(run, seeds):
    rig = {"base": "nao-v6", "microphones.positions_m": [[0.02, 0, 0.09]]}
    scores = run(delayed(tectum.run)("find-speaker", rig=rig, seed=seed) for seed in seeds)
    show("one microphone", [rows[0]["gaze_on_target"] for rows in scores])


MEASURES = {measure.__name__: measure for measure in (rooms, one_microphone, baselines, express, silence)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measures", nargs="*", help=", ".join(MEASURES))
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--workers", type=int, default=-1)
    options = parser.parse_args()
    with Parallel(options.workers) as run:
        for name in options.measures or MEASURES:
            MEASURES[name](run, range(options.first, options.first + options.seeds))


if __name__ == "__main__":
    main()
