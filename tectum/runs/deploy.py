"""Running an agent on a real body, so that however the run ends, what it gathered is kept."""

import gc
import logging
import math
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from tectum import __version__
from tectum.agents.agent import Agent
from tectum.agents.choice import RIVALS
from tectum.agents.loop import Actor, Observer, Step, StopRun, run_episode
from tectum.body.observation import HEARING, SIGHT, STEP_S, steps_in
from tectum.errors import TectumError
from tectum.files.atomic import Output, has_content
from tectum.files.kinds import FileKind
from tectum.files.outputs import Outputs
from tectum.files.recorder import Recorder
from tectum.files.recording import Entry, Header, Notes
from tectum.files.tables import Row
from tectum.hardware.live import LiveBody
from tectum.hardware.signals import held_signals
from tectum.runs.agent_choice import agent_output, require_own_agent
from tectum.runs.checkpoints import Checkpoints
from tectum.runs.observers import watching
from tectum.runs.progress import Progress
from tectum.view.controls import Controls

_WARM_UP_STEPS = 12
_LATENCY_BINS_MS = np.geomspace(0.05, 60_000, 700)


class Tally:
    """An observer that sums up how the senses and commands flowed, in constant memory."""

    def __init__(self, body: LiveBody) -> None:
        self.steps = 0
        self._body = body
        self._fresh, self._ages = np.zeros(2, int), np.zeros(2)
        self._latencies = np.zeros(len(_LATENCY_BINS_MS), int)

    def __call__(self, step: Step) -> None:
        self.steps += 1
        self._fresh += step.obs["fresh"]
        self._ages += step.obs["age"]
        self._latencies[np.searchsorted(_LATENCY_BINS_MS[:-1], self._body.latency_s * 1000)] += 1

    def summary(self) -> Row:
        seconds, ear = self.steps * STEP_S, self._body.ear
        slow = np.searchsorted(self._latencies.cumsum(), 0.99 * self.steps)
        return {
            "steps": self.steps,
            "seconds": seconds,
            "pictures_a_second": int(self._fresh[SIGHT]) / seconds,
            "picture_age_ms": float(1000 * self._ages[SIGHT] / self.steps),
            "sound_age_ms": float(1000 * self._ages[HEARING] / self.steps),
            "sound_filled_s": (self.steps - int(self._fresh[HEARING])) * STEP_S,
            "sound_dropped_s": ear.dropped_s if ear else 0.0,
            "latency_p99_ms": float(_LATENCY_BINS_MS[slow]),
        }


def deploy(
    controls: Controls,
    *,
    seconds: float | None = None,
    out: str | Path | None = None,
    record: str | Path | None = None,
    log: str | Path | None = None,
    video: str | Path | None = None,
    view: bool | None = False,
    observers: Iterable[Observer] = (),
    progress: Progress | None = None,
    seed: int = 0,
    agent_file: str | Path | None = None,
) -> Row:
    """Run `controls.agent`, itself, until `seconds` have passed, `controls.stop()`, Ctrl-C or SIGTERM.

    A fault is raised only after the files are saved. With `view` None, the window opens if it can.
    `out` replaces an agent only if that is this very agent, or the `agent_file` that it has grown from.
    """
    body, agent = controls.body, controls.agent
    if not isinstance(body, LiveBody):
        raise TectumError("deploy needs a real body, from tectum.connect")
    wanted = plan_outputs(seconds, agent_file or agent, out, record, log, video)
    checkpoints = Checkpoints(out, require_own_agent(agent, "--out").copy, live=True) if out else None
    steps, tally = steps_in(seconds) if seconds else None, Tally(body)
    controls.recording, controls.stopped = bool(record or video), False

    def end_step(step: Step) -> None:
        if progress:
            progress(tally.steps, steps)
        if controls.stopped or requests_to_end or tally.steps == steps:
            raise StopRun

    try:
        with Outputs(wanted) as outputs:
            _warm_up(agent, body)
            requests_to_end = outputs.enter_context(held_signals())
            outputs.callback(requests_to_end.clear)
            first: list[Observer] = [controls.annotate, tally]
            if checkpoints:
                outputs.open(checkpoints)
                first.append(lambda step: checkpoints.save_if_due())
            if record:
                first.append(_record_steps(outputs, Path(record), controls, seconds, seed))
            first += _open_window(outputs, controls, view)
            watchers = watching(outputs, video, log, False, live=True)(body, controls)
            gc.freeze()  # a collection that walked every imported module would stall a step
            outputs.callback(gc.unfreeze)
            with suppress(StopRun, KeyboardInterrupt):
                run_episode(body, controls, [*first, *watchers, *observers, end_step], seed=seed)
            if not tally.steps:
                raise KeyboardInterrupt
    except Exception:
        if tally.steps and (kept := [str(path) for path, *_ in wanted if path and has_content(path)]):
            logging.getLogger(__name__).warning(f"Kept, as far as each could be written: {', '.join(kept)}")
        raise
    return tally.summary()


def plan_outputs(
    seconds: float | None,
    start: Actor | str | Path | None,
    out: str | Path | None,
    record: str | Path | None,
    log: str | Path | None,
    video: str | Path | None,
) -> list[Output]:
    """The files of a run that starts from the agent `start`. A bad length is refused."""
    if seconds is not None and not STEP_S <= seconds < math.inf:
        raise TectumError(f"seconds must be at least {STEP_S}, not {seconds}")
    watched = Output(log, FileKind.LIVE_LOG), Output(video, FileKind.LIVE_VIDEO)
    return [agent_output(out, start), Output(record, FileKind.RECORDING), *watched]


def _warm_up(agent: Actor, body: LiveBody) -> None:
    """Load the compiled loops on a copy, before there is sound to fall behind."""
    if isinstance(agent, Agent):
        spare = agent.copy()
        for _ in range(_WARM_UP_STEPS):
            obs = body.observation_space.sample()
            obs["fresh"][:], obs["age"][:], obs["pose"][:], obs["joints"][:] = 1, 0, 0, 0
            spare.act(obs)


def _open_window(stack: ExitStack, controls: Controls, view: bool | None) -> list[Observer]:
    if view is False:
        return []
    from tectum.envs.graphics.screen import NoDisplayError  # late: it starts pygame
    from tectum.view.window import Window

    try:
        return [stack.enter_context(Window(controls.body, controls))]
    except NoDisplayError:
        if view:
            raise
    logging.getLogger(__name__).warning("There is no display, so there is no live window. Ctrl-C stops.")
    return []


def _record_steps(
    outputs: Outputs, path: Path, controls: Controls, seconds: float | None, seed: int
) -> Observer:
    agent, saved, name = controls.agent, b"", None
    if isinstance(agent, Agent):
        saved = agent.to_bytes()
    else:
        kind = type(agent)
        baselines = (key for key, rival in RIVALS.items() if rival is kind)
        name = next(baselines, f"{kind.__module__}:{kind.__name__}")
    finder = agent.face_finder if isinstance(agent, Agent) else None
    header = Header(
        rig=controls.body.rig, tectum_version=__version__, agent=name, seed=seed, face_finder=finder
    )
    recorder = outputs.open(Recorder(path, header, saved, seconds))

    def add(step: Step) -> None:
        notes = Notes(**{key: step.info[key] for key in Notes.model_fields})
        recorder.add(Entry(step.obs, np.array(step.action, np.float32), notes))

    return add
