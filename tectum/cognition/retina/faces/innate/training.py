"""Learning the face detector at birth, from virtual heads on generated clutter."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import cv2
import numpy as np
from pydantic import model_validator
from threadpoolctl import threadpool_limits

from tectum.arrays import Floats, Pixels
from tectum.cognition.retina.config import FaceTrainingConfig
from tectum.cognition.retina.faces.head import HEAD_PX, PATCH_PX
from tectum.cognition.retina.faces.innate import cascade, cnn, virtual
from tectum.cognition.retina.pyramid import log_brightness, sample, similarities
from tectum.stored import Numbers, Stored, check_shapes

_SIDE = virtual.PORTRAIT_PX
_CLUTTER_PX = 192
_CASCADE_STAGES = (16, 40, cascade.DENSE_TESTS, 112, 176, 256)
_BATCH = 96
_RARITY = 0.5  # log odds: faces are rarer in a room than in a batch


class FaceDetectorWeights(Stored):
    version: Literal[1] = 1
    cascade: cascade.BoostedCascade
    cnn: cnn.FaceCnn
    yaw: Numbers | None = (
        None  # a linear read-out of the network's features. Agents from before 0.2 have none
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.yaw is not None:
            check_shapes(yaw=(self.yaw, (cnn.FEATURES,)))
        return self


@dataclass
class _Examples:
    """Pictures one below another, and the heads in them as rows of column, row, width and roll."""

    image: Pixels
    heads: Floats
    yaws: Floats | None = None

    def patches(self, heads: Floats, size: int, head_px: float) -> Floats:
        return sample(self.image, similarities(heads / np.array([1, 1, head_px, 1])), size)


def _photograph(scene: Floats, rng: np.random.Generator) -> Pixels:
    """As some camera would give it: any exposure, tone curve, focus and noise."""
    blurred = cv2.GaussianBlur(np.maximum(scene, 1e-3), (5, 5), 0.25 + 0.6 * rng.random() ** 2)
    grey = 255 * blurred ** rng.uniform(0.65, 1.25) * (1.3 - rng.random() ** 1.5)
    grey += (0.5 + 4 * rng.random() ** 3) * rng.standard_normal(scene.shape, np.float32)
    return log_brightness(np.clip(grey, 0, 255).astype(np.uint8))


def _cutting(scenes: list[Floats], rng: np.random.Generator) -> Floats:
    top, left = rng.integers(_CLUTTER_PX - _SIDE, size=2)
    return scenes[rng.integers(len(scenes))][top : top + _SIDE, left : left + _SIDE]


def _portraits(scenes: list[Floats], count: int, faceless: bool, rng: np.random.Generator) -> _Examples:
    image, heads, yaws = np.empty((count, _SIDE, _SIDE), np.uint8), np.zeros((count, 4)), np.zeros(count)
    for start in range(0, count, 16):
        backdrops = np.stack([_cutting(scenes, rng) for _ in range(min(16, count - start))])
        plain = rng.random(len(backdrops)) < 0.25
        backdrops[plain] = rng.uniform(0.05, 1.3, (plain.sum(), 1, 1))
        portraits, yaws[start : start + len(backdrops)] = virtual.virtual_heads(rng, backdrops, faceless)
        for index, portrait in enumerate(portraits, start):
            # Stray shadows and marks stand for all that real faces have and virtual ones lack.
            marks = _cutting(scenes, rng)
            marks = np.clip((marks - marks.mean()) / (marks.std() + 0.01), -2, 2)
            portrait *= rng.uniform(0.9, 1.4) * np.exp(0.22 * rng.random() ** 2 * marks)
            side = int(rng.integers(27, _SIDE))
            small = _photograph(
                np.asarray(cv2.resize(portrait, (side, side), interpolation=cv2.INTER_AREA)), rng
            )
            image[index] = cv2.copyMakeBorder(small, 0, _SIDE - side, 0, _SIDE - side, cv2.BORDER_REPLICATE)
            heads[index, :3] = (side - 1) / 2, index * _SIDE + (side - 1) / 2, virtual.HEAD_PX * side / _SIDE
    return _Examples(image.reshape(-1, _SIDE), heads, yaws)


def _misplace(heads: Floats, spread: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Places near the heads, and the offsets that lead from each back to its head."""
    offsets = np.clip(rng.standard_normal((len(heads), 4)), -2.2, 2.2) * spread
    width, roll = heads[:, 2] / np.exp(offsets[:, 2]), heads[:, 3] - offsets[:, 3]
    shift = (offsets[:, 0] + 1j * offsets[:, 1]) * width * np.exp(1j * roll)
    return np.column_stack([heads[:, 0] - shift.real, heads[:, 1] - shift.imag, width, roll]), offsets


def _mistakes(so_far: cascade.BoostedCascade, clutter: Pixels) -> Floats:
    """The places in the clutter that the cascade lets through, the likeliest first."""
    found = cascade.scan(so_far, clutter)
    found = found[np.argsort(-found[:, 2], kind="stable")]
    return np.column_stack([found[:, :2], np.full(len(found), cascade.HEAD_PX), np.zeros(len(found))])


def _learn_cascade(people: _Examples, clutter: _Examples, rng: np.random.Generator) -> cascade.BoostedCascade:
    """Each stage learns from the mistakes of those before it, and leaves its own in `clutter.heads`."""
    learned = cascade.BoostedCascade(tests=np.empty((0, 5), np.int16), floors=np.empty(0, np.int64))
    for count in _CASCADE_STAGES:
        places, _ = _misplace(rng.choice(people.heads, 8000), np.array([0.025, 0.03, 0.075, 0.17]), rng)
        faces = people.patches(places, cascade.WINDOW_PX, cascade.HEAD_PX)
        others = clutter.patches(rng.permutation(clutter.heads)[:8000], cascade.WINDOW_PX, cascade.HEAD_PX)
        learned = cascade.boost(learned, faces, others, count, rng)
        mistakes = _mistakes(learned, clutter.image)
        clutter.heads = np.vstack(
            [mistakes, rng.permutation(clutter.heads)[: max(20_000 - len(mistakes), 0)]]
        )
    return learned


def _jitter(examples: _Examples, places: Floats, rng: np.random.Generator) -> Floats:
    moved, _ = _misplace(places, cnn.UNITS / 2, rng)
    return examples.patches(moved, PATCH_PX, HEAD_PX)


def _hardest(so_far: cnn.FaceCnn, examples: _Examples, rng: np.random.Generator) -> Floats:
    """Of a sample of the examples's faceless places, the sixth that look most like faces."""
    places = rng.permutation(examples.heads)[: 64 * 150]
    groups = np.array_split(places, len(places) // 64 + 1)
    odds = np.concatenate([cnn.judge(so_far, _jitter(examples, group, rng))[:, 0] for group in groups])
    return places[np.argsort(-odds, kind="stable")[: len(places) // 6]]


def _batches(
    so_far: cnn.FaceCnn, sets: tuple[_Examples, _Examples, _Examples], count: int, rng: np.random.Generator
) -> Iterator[tuple[Floats, Floats]]:
    """Heads, then what is no head: parts of heads, faceless things, and clutter that fooled the cascade."""
    people, things, clutter = sets
    hard = clutter.heads
    for batch in range(1, count + 1):
        if batch % 500 == 0:
            hard = np.vstack([_hardest(so_far, clutter, rng), rng.permutation(hard)[:3000]])
        near, offsets = _misplace(rng.choice(people.heads, 36), cnn.UNITS * [0.8, 0.8, 1, 0.9], rng)
        parts, apart = _misplace(rng.choice(people.heads, 14), np.array([0.35, 0.45, 0.5, 0.2]), rng)
        parts = parts[(np.abs(apart) > [0.4, 0.4, 0.65, np.inf]).any(axis=1)]
        patches = [
            people.patches(np.vstack([near, parts]), PATCH_PX, HEAD_PX),
            _jitter(things, rng.choice(things.heads, 22), rng),
            _jitter(clutter, rng.choice(hard, _BATCH - 58 - len(parts)), rng),
        ]
        targets = np.zeros((_BATCH, 5), np.float32)
        targets[: len(near), 0], targets[: len(near), 1:] = 1, offsets / cnn.UNITS
        yield np.concatenate(patches), targets


def _learn_yaw(network: cnn.FaceCnn, people: _Examples, rng: np.random.Generator) -> Floats:
    """By ridge regression, on what differs between a patch and its mirror image."""
    assert people.yaws is not None
    places, _ = _misplace(people.heads, np.array([0.08, 0.04, 0.1, 0.1]), rng)
    groups = np.array_split(places, len(places) // 64 + 1)
    features = np.vstack(
        [cnn.judge_both_ways(network, people.patches(each, PATCH_PX, HEAD_PX))[1] for each in groups]
    )
    products = (features.T @ features).astype(float)
    ridge = 0.1 * products.trace() / len(products) * np.eye(len(products))
    return np.linalg.solve(products + ridge, features.T @ people.yaws).astype(np.float32)


def learn_face_detector(birth: FaceTrainingConfig) -> FaceDetectorWeights:
    rng = np.random.default_rng(birth.seed)
    scenes = [virtual.virtual_clutter(rng, _CLUTTER_PX) for _ in range(birth.virtual_heads // 28)]
    people = _portraits(scenes, birth.virtual_heads, False, rng)
    things = _portraits(scenes, birth.virtual_heads // 2, True, rng)
    image = np.vstack([_photograph(scene, rng) for scene in scenes])
    anywhere = rng.uniform([0, 0, cascade.HEAD_PX, 0], [*image.shape[::-1], cascade.HEAD_PX, 0], (8000, 4))
    clutter = _Examples(image, anywhere)
    weights = FaceDetectorWeights(cascade=_learn_cascade(people, clutter, rng), cnn=cnn.untrained(rng))
    with threadpool_limits(1):
        batches = _batches(weights.cnn, (people, things, clutter), birth.training_batches, rng)
        cnn.train(weights.cnn, batches, birth.training_batches)
        weights.cnn.biases[-1][0] -= _RARITY
        weights.yaw = _learn_yaw(weights.cnn, people, rng)
    return weights
