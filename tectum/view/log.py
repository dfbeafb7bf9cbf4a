"""The CSV log: a row for each step, with no picture or sound."""

import math
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from numbers import Real

import numpy as np

from tectum.agents.loop import Step
from tectum.agents.report import Report
from tectum.body import nao

_REPORT_COLUMNS = (
    "target_azimuth_deg",
    "target_elevation_deg",
    "target_distance_m",
    "confidence",
    "speaking",
    "relevance",
    "primitive",
    "candidates",
    "situation",
    "left_primitive",
    "right_primitive",
    "face_finder",
)
_TOUCH_COLUMNS = ("touch_head", "touch_left_hand", "touch_right_hand")


class Log:
    """An observer. The first step's scalars in `info` decide the columns for them."""

    def __init__(self, write_line: Callable[[Iterable[object]], object]) -> None:
        self._write_line = write_line
        self._info_keys: list[str] | None = None
        self._marks: list[str] = []

    def mark(self, name: str) -> None:
        """Put a name in the next row's `mark` column. Any thread may call it."""
        self._marks.append(name)

    def __call__(self, step: Step) -> None:
        if self._info_keys is None:
            scalars = (key for key, value in step.info.items() if isinstance(value, Real | str | np.bool_))
            self._info_keys = [key for key in scalars if key != "utc"]
            joints = [f"{joint.name}_deg" for joint in nao.JOINTS[: len(step.obs["joints"])]]
            header = ["seed", "episode", "time_s", "utc", *_REPORT_COLUMNS, *joints, *_TOUCH_COLUMNS]
            self._write_line([*header, *self._info_keys, "mark"])
        marks = [self._marks.pop(0) for _ in range(len(self._marks))]
        row = [
            step.seed,
            step.episode,
            step.time_s,
            step.info.get("utc") or datetime.now(UTC).isoformat(timespec="milliseconds"),  # a replay's own
            *_report_cells(step.report),
            *np.degrees(step.obs["joints"]).tolist(),
            *step.obs["touch"].tolist(),
            *map(step.info.get, self._info_keys),
            "; ".join([*step.info.get("marks", ()), *marks]),
        ]
        self._write_line(row)


def _report_cells(report: Report | None) -> list[object]:
    if report is None:
        return [None] * len(_REPORT_COLUMNS)
    target = report.target
    place = (
        [math.degrees(target.azimuth), math.degrees(target.elevation), target.distance]
        if target
        else [None] * 3
    )
    return [
        *place,
        report.confidence,
        int(report.speaking),
        report.relevance,
        report.primitive,
        len(report.candidates),
        report.situation,
        report.left_primitive,
        report.right_primitive,
        report.face_finder,
    ]
