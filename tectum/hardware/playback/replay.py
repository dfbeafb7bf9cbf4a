"""A body that senses again what a recording holds."""

from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from tectum.arrays import Floats
from tectum.body.base import Body, Info, StepResult
from tectum.body.observation import Observation
from tectum.errors import TectumError
from tectum.files.recording import Entry, Recording


class Replay(Body):
    """Actions move nothing. `info` holds the step's `utc`, `learning`, `paused`, `marks` and `action`.

    The episode ends one step after the last that was recorded, so that the loop acts on them all.
    """

    def __init__(self, path: str | Path) -> None:
        self.recording = Recording(path)
        header = self.recording.header
        # A run that had to do without YuNet is replayed without it.
        super().__init__(
            header.rig.changed({"real": False}) if header.face_finder == "innate" else header.rig
        )
        self.entry: Entry | None = None  # the one behind the latest observation
        self._entries: Iterator[Entry] = iter(())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self._entries = self.recording.entries()
        return self._sense(next(self._entries))

    def step(self, action: Floats) -> StepResult:
        if self.entry is None:
            raise TectumError("call reset() before giving a body an action")
        following = next(self._entries, None)
        obs, info = self._sense(following or self.entry)
        return obs, 0.0, False, following is None, info

    def close(self) -> None:
        self._entries = iter(())  # which closes the file

    def _sense(self, entry: Entry) -> tuple[Observation, Info]:
        self.entry, notes = entry, entry.notes
        obs = deepcopy(entry.obs)
        obs["touch"] = self._felt(obs["touch"])
        info = {"utc": notes.utc, "learning": int(notes.learning), "paused": int(notes.paused)}
        return obs, {**info, "marks": notes.marks, "action": entry.action}
