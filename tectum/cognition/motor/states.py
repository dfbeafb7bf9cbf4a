"""The rows of the policy's tables that IDRA's state makes active."""

import numpy as np

from tectum.arrays import Floats
from tectum.cognition.motor.action_values import State
from tectum.cognition.percepts import Candidate, Situation

ANYWHERE, REWARDED = "anywhere", ", just after a reward"
TALK_S, LATELY_S = 1.0, 15.0  # for how long one who spoke is a speaker, and a thing that came is shown
_FAINT, _ACTIVE, _MOST = 0.02, 0.35, 4


def category_row(place: int) -> str:
    return f"category {place}"


def body_row(place: int) -> str:
    return f"body {place}"


def state_of(situation: Situation, held: Floats | None, rewarded: bool) -> State:
    """From any time at all, through the kind of thing that is attended, to IDRA's categories.

    A hand that holds something goes by the categories of the body's state alone. The moments after a
    reward have rows of their own, since what has just paid may not pay again at once.
    """
    if held is not None:
        return State(
            [{body_row(place): float(held[place]) for place in np.flatnonzero(held > _FAINT).tolist()}],
            [],
            True,
        )
    activations = situation.appraisal.categories
    active = np.flatnonzero(activations > _ACTIVE)
    strongest = active[np.argsort(-activations[active], kind="stable")[:_MOST]]
    after = REWARDED * rewarded
    return State(
        [{ANYWHERE: 1.0}, {kind_of(situation.attended) + after: 1.0}],
        [{category_row(place) + after: float(activations[place]) ** 2} for place in strongest],
    )


def kind_of(attended: Candidate | None) -> str:
    """What it attends to, in the broadest terms."""
    if not (attended and attended.box):
        return "nothing"
    if attended.face:
        return "a speaker" if attended.cues.spoke_s < TALK_S else "a face"
    if attended.near:
        return "a near object"
    return "a shown object" if attended.still_s < LATELY_S else "a still object"
