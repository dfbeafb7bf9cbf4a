"""Finding who speaks in a recording: the same agent and loop, on a body made of files."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

from tectum.agents.loop import Actor, Observer, Step, run_episode
from tectum.agents.report import Report
from tectum.errors import TectumError
from tectum.files.atomic import Output
from tectum.files.kinds import FileKind
from tectum.files.mp4 import writing_mp4
from tectum.files.outputs import Outputs
from tectum.files.rigs import RigSource, load_rig
from tectum.files.tables import Row, writing_csv
from tectum.files.turns import SpeechTurn, check_turns_name, write_turns
from tectum.hardware.playback.media_file import STEP_MS, FrameSpan, MediaFile
from tectum.runs.agent_choice import AgentChoice, build_agent
from tectum.runs.observers import watching
from tectum.runs.options import input_files, watched_files
from tectum.runs.progress import Progress
from tectum.view.people import People, PersonInFrame, TurnTaking


class Location(NamedTuple):
    """The answer for one frame. The angles are NaN while nothing draws the agent."""

    time_s: float
    azimuth_deg: float = math.nan
    elevation_deg: float = math.nan
    confidence: float = 0.0
    speaking: int = 0


class Located(list[Row]):
    """A row for each frame, and what was found in the whole recording."""

    people: int = 0  # they are numbered from 1
    turns: Sequence[SpeechTurn] = ()
    face_finder: str = ""  # the one that ran

    @property
    def speaking_s(self) -> dict[int, float]:
        """For how long each person spoke."""
        seconds = dict.fromkeys(range(1, self.people + 1), 0.0)
        for person, start_s, end_s in self.turns:
            seconds[person] += end_s - start_s
        return seconds


class _ByFrame:
    """An observer that answers for each frame from the last step completed by that frame's end."""

    def __init__(self, answer: Callable[[FrameSpan, Report | None], None]) -> None:
        self._answer = answer
        self._waiting: deque[FrameSpan] = deque()
        self.report: Report | None = None

    def __call__(self, step: Step) -> None:
        if step.report is None:
            raise TectumError("locate needs an agent with a report, and this one has none")
        self._waiting += step.info["frames"]
        self.answer_frames(ending_before_ms=(step.index + 1) * STEP_MS)
        self.report = step.report

    def answer_frames(self, ending_before_ms: float) -> None:
        while self._waiting and self._waiting[0].end_ms < ending_before_ms:
            self._answer(self._waiting.popleft(), self.report)


def _location(frame: FrameSpan, report: Report | None) -> Location:
    if report is None or report.target is None:
        return Location(frame.start_ms / 1000)
    azimuth, elevation = math.degrees(report.target.azimuth), math.degrees(report.target.elevation)
    return Location(frame.start_ms / 1000, azimuth, elevation, float(report.confidence), int(report.speaking))


def locate(
    recording: str | Path,
    rig: RigSource = None,
    *,
    audio: str | Path | None = None,
    audio_start_s: float = 0.0,
    out: str | Path | None = None,
    faces: str | Path | None = None,
    turns: str | Path | None = None,
    seed: int = 0,
    video: str | Path | None = None,
    log: str | Path | None = None,
    view: bool = False,
    progress: Progress | None = None,
    each: Callable[[Location], object] | None = None,
    **choice: Unpack[AgentChoice],
) -> Located:
    """A row for each frame of the recording, also written to the CSV file `out`.

    `faces` is a CSV file with a row for each face in each frame, and `turns` a .csv, .rttm or .eaf file.
    With `each`, the answers go to that function as they come and none is kept, so memory stays flat.
    """
    if turns:
        check_turns_name(turns)
    tables = Output(out, FileKind.LOCATIONS), Output(faces, FileKind.FACES), Output(turns, FileKind.TURNS)
    located, turn_taking = Located(), TurnTaking()
    with Outputs(
        [*tables, *watched_files(video, log)], [*input_files(choice), recording, audio, rig]
    ) as outputs:
        given = None if rig is None else load_rig(rig)
        body = outputs.enter_context(MediaFile(recording, given, audio, audio_start_s))
        if faces and not body.has_video:
            raise TectumError(f"cannot write {faces}: {recording} has no picture, and so no faces")
        people = People(body.rig.camera, body.size)
        write_location, write_face = (
            outputs.open(writing_csv(path)) if path else lambda values: None for path in (out, faces)
        )
        write_location(Location._fields)
        write_face(("time_s", *PersonInFrame._fields))

        def answer(frame: FrameSpan, report: Report | None) -> None:
            write_location(location := _location(frame, report))
            if each:
                each(location)
            else:
                located.append(location._asdict())
            seen = people.seen(report) if report else []
            for face in seen:
                write_face((location.time_s, *face))
            unseen = people.heard(report) if report and not body.has_video else []
            for person in unseen + [face.person for face in seen if face.speaking]:
                turn_taking.add(person, location.time_s, frame.end_ms / 1000)
            if progress:
                progress(location.time_s, body.duration_s)

        by_frame = _ByFrame(answer)
        observers: list[Observer] = [by_frame]
        if video and body.has_video:
            film, video = outputs.open(writing_mp4(video)), None
            observers.append(lambda step: film.write(people.draw(step), step.obs["audio"]))
        watchers = watching(outputs, video, log, view)
        agent = _for_people_only(build_agent(body.rig, seed, **choice))
        run_episode(body, agent, [*observers, *watchers(body, agent)], seed=int(seed))
        by_frame.answer_frames(ending_before_ms=math.inf)
        located.people, located.turns = people.count, turn_taking.turns
        located.face_finder = by_frame.report.face_finder if by_frame.report and body.has_video else ""
        if turns:
            write_turns(turns, located.turns, recording, located.face_finder)
    return located


def _for_people_only(agent: Actor) -> Actor:
    """It looks for no objects, unless its settings give a number of their own."""
    from tectum.agents.agent import Agent  # late: a refusal stays quick

    if (
        isinstance(agent, Agent)
        and agent.config.retina.max_objects == type(agent.config.retina)().max_objects
    ):
        agent.configure(agent.config.changed({"retina.max_objects": 0}))
    return agent
