"""Running an agent on what `deploy` recorded."""

import csv
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np

from tectum import __version__
from tectum.agents.agent import Agent
from tectum.agents.choice import RIVALS
from tectum.agents.loop import Actor, Step, run_episode
from tectum.arrays import Floats
from tectum.body.observation import STEP_S, Observation
from tectum.errors import TectumError
from tectum.files.atomic import Output, has_content
from tectum.files.kinds import FileKind, kind_of
from tectum.files.outputs import Outputs
from tectum.files.recording import Recording
from tectum.files.tables import Row
from tectum.hardware.playback.replay import Replay
from tectum.runs.agent_choice import AgentChoice, agent_output, build_agent, require_own_agent
from tectum.runs.checkpoints import Checkpoints
from tectum.runs.observers import watching
from tectum.runs.options import input_files
from tectum.runs.progress import Progress
from tectum.view.controls import Controls


class _AsRecorded(Controls):
    """Pauses, and turns learning on and off, at the steps where the experimenter did."""

    def __init__(self, body: Replay, agent: Actor, frozen: bool) -> None:
        super().__init__(body, agent)
        self._replay, self._frozen = body, frozen

    def act(self, obs: Observation) -> Floats:
        if entry := self._replay.entry:
            self.paused, self.learning = entry.notes.paused, entry.notes.learning and not self._frozen
        return super().act(obs)


def replay(
    file: str | Path,
    *,
    out: str | Path | None = None,
    log: str | Path | None = None,
    video: str | Path | None = None,
    view: bool = False,
    seed: int | None = None,
    progress: Progress | None = None,
    **choice: Unpack[AgentChoice],
) -> Row:
    """By default the agent is the one that the recording started with, and it acts exactly as it did."""
    body, differing = Replay(file), 0
    # Only then is the log the live run's own, and so free to replace that run's log.
    is_exact = (
        seed is None and not any(choice.values()) and body.recording.header.tectum_version == __version__
    )
    is_unchanged = not any(choice.get(key) for key in ("agent", "config", "settings"))
    log_output = Output(log, FileKind.LOG, bool(is_exact and log and _is_log_of(body.recording, log)))
    wanted = agent_output(out, choice.get("agent")), Output(video, FileKind.VIDEO), log_output

    def compare(step: Step) -> None:
        nonlocal differing
        differs = not np.array_equal(np.asarray(step.action, np.float32), step.info["action"], equal_nan=True)
        differing += differs
        if differs and log_output.in_place:
            raise TectumError(f"cannot write {log}: it holds the live log, from which this replay differs")
        if not is_exact:
            step.info["action_differs"] = int(differs)
        if progress:
            progress(body.recording.share_read, 1)

    with Outputs(wanted, [file, *input_files(choice)]) as outputs, body:
        seed = body.recording.header.seed if seed is None else seed
        if not choice.get("agent"):
            choice |= _starting_agent(body.recording, choice.get("plugins", ()))
        agent = build_agent(body.rig, seed, **choice)
        recorded = body.recording.header.face_finder
        if is_unchanged and isinstance(agent, Agent) and recorded not in (None, agent.face_finder):
            raise TectumError(
                f"{file} was recorded with the face finder {recorded!r:.40}, and '{agent.face_finder}' would"
                f" act otherwise: to replay it all the same, --set retina.faces={agent.face_finder}"
            )
        if out:
            outputs.open(Checkpoints(out, require_own_agent(agent, "--out").copy))
        controls = _AsRecorded(body, agent, choice.get("frozen", False))
        watchers = watching(outputs, video, log, view)(body, agent)
        steps = run_episode(body, controls, [compare, *watchers], seed=seed)
    return {"steps": steps, "seconds": steps * STEP_S, "differing_actions": differing}


def _is_log_of(recording: Recording, log: str | Path) -> bool:
    """Whether the file is the log of the recorded run, and the recording goes as far as it does."""
    if not has_content(log) or kind_of(Path(log)) is not FileKind.LIVE_LOG:
        return False
    with Path(log).open(newline="", encoding="utf-8", errors="replace") as file:
        last = [row["utc"] for row in deque(csv.DictReader(file), maxlen=1)]
    return any(entry.notes.utc in last for entry in recording.entries())


def _starting_agent(recording: Recording, plugins: Sequence[type | str]) -> AgentChoice:
    if recording.agent:
        agent = Agent.from_bytes(recording.agent, f"the agent in {recording.path}", plugins=plugins)
        return {"agent": agent, "plugins": ()}
    name = recording.header.agent
    if name is None or name not in RIVALS:  # a name in a file is never imported
        raise TectumError(f"{recording.path} was recorded with the agent {name!r:.80}: give it with --agent")
    return {"agent": name}
