"""How a mouth's movements go with the changes in its own voice: canonical correlation (Hotelling, 1936).

It starts from two facts of speech, and goes on learning from whoever it finds to be speaking.
"""

from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import NonNegativeFloat, model_validator

from tectum.arrays import Floats
from tectum.stored import Numbers, Stored, check_shapes

# An opening mouth brings a vowel's formants. Spread, raised lips brighten the sound, and round ones dull it.
_LIPS = np.array([(0.25, 0.3, 0.1, 0.0, 0.25, 0.25), (0.0, -0.1, -0.7, 0.45, 0.1, 0.1)]).T
_BANDS = np.array([(-0.2, 0.4, 0.3, 0.25, -0.25), (-0.15, -0.45, 0.55, 0.0, 0.55)]).T
_CORRELATIONS = np.array([0.45, 0.15])
MOVEMENTS, BANDS, PAIRS = len(_LIPS), len(_BANDS), len(_CORRELATIONS)
_SIZE = MOVEMENTS + BANDS
_INNATE, _MEMORY, _REFIT = 600.0, 15_000.0, 100  # pictures: that the innate pairs are worth, and so on
_RIDGE, _SUREST = 0.1, 0.5  # the latter is a correlation: the next mouth may be harder to read


class StoredLipModel(Stored):
    version: Literal[1] = 1
    products: Numbers  # summed over pictures, of a mouth's movements and the bands' changes end to end
    pictures: NonNegativeFloat = 0.0
    pending: int = 0  # pictures since the pairs were fitted
    lips: Numbers  # (MOVEMENTS, PAIRS)
    bands: Numbers  # (BANDS, PAIRS)
    correlations: Numbers

    @model_validator(mode="after")
    def _fits(self) -> Self:
        check_shapes(
            products=(self.products, (_SIZE, _SIZE)),
            lips=(self.lips, _LIPS.shape),
            bands=(self.bands, _BANDS.shape),
            correlations=(self.correlations, (PAIRS,)),
        )
        if not (np.abs(self.correlations) <= _SUREST).all():
            raise ValueError("a correlation is out of range")
        return self


class Pairs(NamedTuple):
    """Weights on the movements and on the bands, a column for each pair, and how well each pair agrees."""

    lips: Floats
    bands: Floats
    correlations: Floats


class LipModel:
    def __init__(self, stored: StoredLipModel | None) -> None:
        innate = StoredLipModel(
            products=np.zeros((_SIZE, _SIZE)), lips=_LIPS, bands=_BANDS, correlations=_CORRELATIONS
        )
        self.learned = (stored or innate).model_copy(deep=True)

    def learn(self, movements: Floats, changes: Floats) -> None:
        learned, both = self.learned, np.concatenate([movements, changes])
        learned.products += np.outer(both, both)
        learned.pictures, learned.pending = learned.pictures + 1, (learned.pending + 1) % _REFIT
        if not learned.pending:
            kept = min(_MEMORY / learned.pictures, 1)
            learned.products, learned.pictures = kept * learned.products, kept * learned.pictures
            learned.lips, learned.bands, learned.correlations = _fit(learned.products, learned.pictures)


def _fit(products: Floats, pictures: float) -> Pairs:
    """The leading singular vectors of the whitened cross-covariance, which leans on the innate pairs'."""
    seen, heard = (
        np.linalg.cholesky(own + (_RIDGE * own.trace() / len(own) + 1e-6) * np.eye(len(own)))
        for own in (products[:MOVEMENTS, :MOVEMENTS] / pictures, products[MOVEMENTS:, MOVEMENTS:] / pictures)
    )
    measured = np.linalg.solve(seen, np.linalg.solve(heard, products[MOVEMENTS:, :MOVEMENTS]).T)
    lips, bands = (each / np.linalg.norm(each, axis=0) for each in (seen.T @ _LIPS, heard.T @ _BANDS))
    cross = (measured + _INNATE * lips * _CORRELATIONS @ bands.T) / (pictures + _INNATE)
    lips, correlations, bands = np.linalg.svd(cross)
    lips, bands = np.linalg.solve(seen.T, lips[:, :PAIRS]), np.linalg.solve(heard.T, bands[:PAIRS].T)
    return Pairs(
        _like(lips, _LIPS, seen), _like(bands, _BANDS, heard), np.minimum(correlations[:PAIRS], _SUREST)
    )


def _like(weights: Floats, innate: Floats, factor: Floats) -> Floats:
    """Scaled to give as much as the innate ones, so that what counts as a still mouth stays the same."""
    return np.ascontiguousarray(weights * np.linalg.norm(factor.T @ innate, axis=0))
