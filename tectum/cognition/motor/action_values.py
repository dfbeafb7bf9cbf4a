"""One part's state-action table: what each primitive has brought, beyond rest, in each category."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from tectum.arrays import Floats
from tectum.cognition.motor.config import PolicyConfig
from tectum.stored import Numbers, Stored, check_shapes

REST = 0  # every part's first action

_TRIES, _EARNED = 0, 1
_PRIOR_TRIES, _EFFECT_VARIANCE = 0.3, 0.1
_LEAST_NOISE, _NOISE_TRIES = 0.02, 150.0
_FLUKES = 0.06  # the variance of what is too rare to have been measured
_SHARED = 0.15  # of a try, that counts as evidence on all the other movements
_GESTURES_ALIKE = 1.65
_DOUBTS = 1.5  # standard errors by which an effect must exceed nothing


class State(NamedTuple):
    """The active rows, with their activations. Those of one level are pooled."""

    levels: list[dict[str, float]]  # from the most general
    rivals: list[dict[str, float]]  # any of which may be the one that tells situations apart
    holding: bool = False


class StoredValues(Stored):
    signatures: Numbers  # (actions, 4): an arm's postures. If actions change, each column goes to the nearest
    rows: list[str]
    table: Numbers  # (rows, 2, actions): tries, in half seconds, and what they earned
    noise: float = Field(0.0, ge=0)  # the variance of what a try earns

    @model_validator(mode="after")
    def _fits(self) -> Self:
        actions = self.signatures.size // 4
        check_shapes(
            signatures=(self.signatures, (actions, 4)), table=(self.table, (len(self.rows), 2, actions))
        )
        return self


class Estimate(NamedTuple):
    """For each action. Rest's worth is what comes anyway, and the others' is what they add to that."""

    worth: Floats
    tries: Floats
    sure: Floats  # the worth, less what chance could explain


class ActionValues:
    def __init__(self, signatures: Floats, config: PolicyConfig, stored: StoredValues | None) -> None:
        self._signatures, self._config = signatures, config
        # Where a held toy shows depends more finely on the posture than what a gesture earns does.
        self._likenesses = [
            np.exp(-_squared_distances(signatures, signatures) / (config.likeness_rad * wider) ** 2)
            for wider in (_GESTURES_ALIKE, 1)
        ]
        for each in self._likenesses:
            each[REST, 1:] = each[1:, REST] = 0
        self.rows: dict[str, Floats] = {}
        self._noise = stored.noise if stored else 0.0
        self._latest: tuple[State, Estimate] | None = None  # each arm also asks for the other's
        if stored:
            table = stored.table.astype(float)
            if not np.array_equal(stored.signatures, signatures):
                nearest = _squared_distances(stored.signatures, signatures).argmin(axis=1, keepdims=True)
                table = table @ (nearest == np.arange(len(signatures)))
            self.rows = dict(zip(stored.rows, table, strict=True))

    def stored(self) -> StoredValues:
        table = np.reshape(list(self.rows.values()), (len(self.rows), 2, len(self._signatures)))
        return StoredValues(signatures=self._signatures, rows=list(self.rows), table=table, noise=self._noise)

    def estimate(self, state: State) -> Estimate:
        if self._latest is None or self._latest[0] != state:
            self._latest = state, self._estimate(state)
        return self._latest[1]

    def _estimate(self, state: State) -> Estimate:
        """Each level corrects the one before, and then the rival that corrects it most."""
        noise, likeness = _LEAST_NOISE + self._noise, self._likenesses[state.holding]
        prior = _PRIOR_TRIES + noise / _EFFECT_VARIANCE
        worth: Floats = np.zeros(len(self._signatures))
        tries = worth.copy()
        levels, rivals = (
            [own for level in each if (own := self._pooled(level)) is not None] for each in state[:2]
        )
        for own in levels:
            worth = _corrected(worth, own, prior, likeness)
        if rivals:
            changes = np.array([_corrected(worth, own, prior, likeness) for own in rivals]) - worth
            worth = worth + changes[np.abs(changes).argmax(axis=0), np.arange(len(worth))]
        shared = 0.0
        if known := levels + rivals:
            counts = np.array(known)[:, _TRIES]
            tries, shared = (counts @ likeness).max(axis=0), _SHARED * counts[:, 1:].sum(axis=1).max()
        doubt = _DOUBTS * np.sqrt((noise + _FLUKES) / (tries + shared + prior))
        return Estimate(worth, tries, worth * np.maximum(1 - doubt**2 / (worth**2 + 1e-12), 0))

    def _pooled(self, level: dict[str, float]) -> Floats | None:
        known = [share * self.rows[row] for row, share in level.items() if row in self.rows]
        return sum(known[1:], known[0]) if known else None

    def credit(self, state: State, action: int, tries: float, outcome: float, expected: Floats) -> None:
        """`expected` is the worth that was estimated as the try began."""
        self._latest = None
        earned = outcome if action == REST else outcome - expected[REST]
        error = tries * (earned - expected[action]) ** 2
        self._noise += (error - tries * self._noise) / _NOISE_TRIES
        # Rest is tried far more often, and must not wear away what is known of the movements.
        fading, memory = (np.s_[:, :1], 4) if action == REST else (np.s_[:, 1:], 1)
        for level in state.levels + state.rivals:
            for row, share in level.items():
                if row not in self.rows:
                    self.rows[row] = np.zeros((2, len(self._signatures)))
                cells = self.rows[row]
                cells[fading] *= math.exp(-share / (memory * self._config.memory))
                cells[_TRIES, action] += share * tries
                cells[_EARNED, action] += share * tries * earned

    def forget(self, rows: Iterable[str]) -> None:
        for row in rows:
            self.rows.pop(row, None)
            self._latest = None


def _corrected(worth: Floats, own: Floats, prior: float, likeness: Floats) -> Floats:
    """As far as the tries outweigh the prior: by what all movements share, then by like postures."""
    shared = (own[_EARNED, 1:].sum() - own[_TRIES, 1:] @ worth[1:]) / (own[_TRIES, 1:].sum() + 2 * prior)
    expected = worth + shared * (likeness.sum() > len(worth) + 1)  # the head's looks have nothing in common
    expected[REST] = worth[REST]
    tries, earned = own @ likeness
    return np.asarray((earned + prior * expected) / (tries + prior))


def _squared_distances(first: Floats, second: Floats) -> Floats:
    distances: Floats = ((first[:, None] - second) ** 2).sum(axis=2)
    return distances
