"""`tectum locate`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tectum.cli import output
from tectum.cli.options import NEWBORN, UNWATCHED, AgentOptions, Json, Seed, WatchOptions


def locate(
    recording: Annotated[Path, Parameter(help="A video or, with --rig, a sound file.")],
    /,
    *,
    rig: Annotated[
        str | None, Parameter(help="The camera and microphones; else the sound is mixed to one.")
    ] = None,
    out: Annotated[Path | None, Parameter(help="A CSV file with a row for each frame.")] = None,
    faces: Annotated[
        Path | None, Parameter(help="A CSV file with a row for each face in each frame.")
    ] = None,
    turns: Annotated[Path | None, Parameter(help="Who spoke when: a .csv, .rttm or ELAN .eaf file.")] = None,
    audio: Annotated[Path | None, Parameter(help="The sound, if it is in a file of its own.")] = None,
    audio_start_s: Annotated[float, Parameter(help="How long after the picture the sound starts.")] = 0.0,
    seed: Seed = 0,
    json: Json = False,
    watch: WatchOptions = UNWATCHED,
    mind: AgentOptions = NEWBORN,
) -> None:
    from tectum.runs import locate as locating

    counts: Counter[int] = Counter()
    with output.progress(recording.name) as progress:
        located = locating.locate(
            recording,
            rig,
            audio=audio,
            audio_start_s=audio_start_s,
            out=out,
            faces=faces,
            turns=turns,
            seed=seed,
            progress=progress,
            each=lambda location: counts.update([location.speaking]),
            **vars(watch),
            **mind.choice,
        )
    turn_counts = Counter(turn.person for turn in located.turns)
    people = [
        {"person": person, "speaking_s": round(seconds, 2), "turns": turn_counts[person]}
        for person, seconds in located.speaking_s.items()
    ]
    spoken = [
        f"Person {each['person']} spoke for {each['speaking_s']:.1f} s, in {each['turns']} turn(s)."
        for each in sorted(people, key=lambda each: -each["speaking_s"])
        if each["turns"]
    ]
    files, finder = {"out": out, "faces": faces, "turns": turns, **watch.files}, located.face_finder
    output.show(
        {
            "frames": counts.total(),
            "speaking_frames": counts[1],
            "face_finder": finder or None,
            "people": people,
            **files,
        },
        json,
        f"Someone is seen and heard in {counts[1]} of {counts.total()} frames."
        f" The {finder} finder saw {len(people)} person(s)."
        if finder
        else "There is no picture, so each direction of a voice is taken for one person.",
        *(spoken or ["Nobody was found to speak."]),
        *output.written(*files.values()),
    )
