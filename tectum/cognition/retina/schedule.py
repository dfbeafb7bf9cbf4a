"""When to search. A search has three parts, and a step has time for one of them."""

import math
from dataclasses import dataclass, field

from tectum.body.observation import STEP_S
from tectum.cognition.retina.frame import Frame

NEAR_FACES, OBJECTS, FAR_FACES, _PARTS = range(4)
_NEW_VIEW = math.radians(5)
_RESTLESS_S = 0.24  # between searches of a view that keeps changing


@dataclass
class SearchSchedule:
    owed: list[bool] = field(default_factory=lambda: [True] * _PARTS)
    next_part: int = NEAR_FACES
    idle_s: float = 0.0
    pose: list[float] | None = None  # of the head, when the view was last new
    renewed_s: float = 0.0  # since then
    changed: bool = False  # whether anything has moved since then
    new_view: bool = True  # whether the head has turned since the picture before, far enough for that
    leisure: bool = True  # whether nothing presses, so that the search may be a thorough one

    def due(self, frame: Frame, changed: bool, idle_search_s: float) -> list[int]:
        """The parts to search in this picture: all of them in the first."""
        first, pose = self.pose is None, frame.pose
        self.changed |= changed
        self.renewed_s += frame.elapsed_s
        stale = self.changed and self.renewed_s >= _RESTLESS_S
        self.new_view = self.pose is None or math.dist(pose, self.pose) > _NEW_VIEW
        if self.new_view or stale:
            self.owed, self.pose, self.changed, self.renewed_s = [True] * _PARTS, pose, False, 0.0
        self.leisure = first or (frame.still and not any(self.owed))
        self.idle_s += frame.elapsed_s
        patience = 1 if frame.still else 0.5  # a turn hides changes
        if self.idle_s >= idle_search_s * patience:
            self.owed[self.next_part] = True
        if frame.blurred and not first:  # the rest can wait for the saccade's end
            self.next_part = NEAR_FACES
            if self.idle_s < 1.5 * STEP_S:
                return []
            self.idle_s = 0.0
            return [NEAR_FACES]
        affordable = _PARTS if first else max(round(frame.elapsed_s / STEP_S), 1)
        turns = [(self.next_part + later) % _PARTS for later in range(_PARTS)]
        parts = [part for part in turns if self.owed[part]]
        for part in parts[:affordable]:
            self.owed[part], self.next_part, self.idle_s = False, (part + 1) % _PARTS, 0.0
        return parts[:affordable]
