"""The second stage of face finding: a small network that judges a patch and says where its face lies."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from pydantic import model_validator

from tectum.arrays import Floats, Ints, kernel
from tectum.cognition.retina.faces.head import PATCH_PX
from tectum.stored import Numbers, Stored, check_shapes

# A patch's answer is the log odds of a face, then that face's offset to the right and down in head
# widths, the log of its relative size and its roll, each over its unit here.
UNITS = np.array([0.1, 0.1, 0.15, 0.25])
_SHAPES = [(16, 16), (144, 32), (1152, 64), (64, 1 + len(UNITS))]
FEATURES = _SHAPES[2][0]
_MIRRORED = np.array([1, -1, 1, 1, -1])


class FaceCnn(Stored):
    """Two strided convolutions and two full layers."""

    weights: list[Numbers]
    biases: list[Numbers]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        for weights, biases, shape in zip(self.weights, self.biases, _SHAPES, strict=True):
            check_shapes(weights=(weights, shape), biases=(biases, shape[1:]))
        return self


def _fields(side: int, reach: int) -> Ints:
    """For each unit of a convolution of stride 2, the flat places in a square that it looks at."""
    places = np.arange(side * side).reshape(side, side)
    return np.lib.stride_tricks.sliding_window_view(places, (reach, reach))[::2, ::2].reshape(-1, reach**2)


_FIRST_FIELDS, _SECOND_FIELDS = _fields(PATCH_PX, 4), _fields(13, 3)


@kernel
def _contrasts(patches: Floats, fields: Ints) -> Floats:
    """Each field's departures from its mean, over its own contrast and that of the patch's middle."""
    result = np.empty((len(patches), len(fields), 16), np.float32)
    energies = np.empty(len(fields), np.float32)
    for index in range(len(patches)):
        patch, out = patches[index], result[index]
        for field in range(len(fields)):
            total = squares = np.float32(0)
            for at in range(16):
                value = out[field, at] = patch[np.uint32(fields[field, at])]
                total += value
                squares += value * value
            energies[field] = max(float(squares / 16 - (total / 16) ** 2), 0.0)
            for at in range(16):
                out[field, at] -= total / np.float32(16)
        middle = 0.0
        for row in range(4, 10):
            for column in range(4, 9):
                middle += energies[13 * row + column] / 30
        for field in range(len(fields)):
            gain = np.float32(1.5 / np.sqrt(energies[field] + middle + 6))
            for at in range(16):
                out[field, at] *= gain
    return result


def _forward(cnn: FaceCnn, patches: Floats, together: bool) -> tuple[list[Floats], list[Floats]]:
    """Each layer's input and output. Unless `together`, the products are too small for BLAS to thread."""
    count = len(patches)
    inputs = [_contrasts(patches.reshape(count, -1), _FIRST_FIELDS)]
    outputs: list[Floats] = []
    for layer, (weights, bias) in enumerate(zip(cnn.weights, cnn.biases, strict=True)):
        output = (inputs[-1].reshape(-1, len(weights)) if together else inputs[-1]) @ weights
        output = output.reshape(count, -1, len(bias))
        output += bias
        outputs.append(output)
        if layer + 1 < len(_SHAPES):
            np.maximum(output, 0, out=output)
            seen = output.take(_SECOND_FIELDS, axis=1) if layer == 0 else output
            inputs.append(seen.reshape(count, -1, _SHAPES[layer + 1][0]))
    return inputs, outputs


def judge(cnn: FaceCnn, patches: Floats) -> Floats:
    return _forward(cnn, patches, together=False)[1][-1][:, 0]


def judge_both_ways(cnn: FaceCnn, patches: Floats) -> tuple[Floats, Floats]:
    """The mean answer to each patch and its mirror image, and how the second convolution's differ.

    A face's mirror image is a face, while the network's mistakes seldom repeat in it.
    """
    inputs, outputs = _forward(cnn, np.concatenate([patches, patches[:, :, ::-1]]), together=False)
    answers, features, count = outputs[-1][:, 0], inputs[2][:, 0], len(patches)
    return (answers[:count] + answers[count:] * _MIRRORED) / 2, features[:count] - features[count:]


@kernel
def _scattered(errors: Floats, fields: Ints, places: int) -> Floats:
    result = np.zeros((len(errors), places, 16), np.float32)
    for index in range(len(errors)):
        for field in range(len(fields)):
            for at in range(len(fields[field])):
                place = np.uint32(fields[field, at])
                for channel in range(16):
                    result[index, place, channel] += errors[index, field, 16 * at + channel]
    return result


def _gradients(cnn: FaceCnn, patches: Floats, targets: Floats) -> list[Floats]:
    """Of the cross-entropy and, for faces, a Huber loss on the offsets: weights first, then biases."""
    inputs, outputs = _forward(cnn, patches, together=True)
    answers = outputs[-1][:, 0]
    error: Floats = 0.25 * np.clip(answers - targets, -1, 1) * targets[:, :1]
    error[:, 0] = 0.5 + 0.5 * np.tanh(answers[:, 0] / 2) - targets[:, 0]
    weights: list[Floats] = []
    biases: list[Floats] = []
    for layer in reversed(range(len(_SHAPES))):
        error = error.reshape(-1, _SHAPES[layer][1])
        weights.append(inputs[layer].reshape(len(error), -1).T @ error)
        biases.append(np.ones(len(error), np.float32) @ error)
        if layer:
            error = error @ cnn.weights[layer].T
            if layer == 1:
                error = error.reshape(inputs[1].shape)
                error = _scattered(error, _SECOND_FIELDS, len(_FIRST_FIELDS))
            error = error.reshape(outputs[layer - 1].shape)
            error *= outputs[layer - 1] > 0
    return weights[::-1] + biases[::-1]


def untrained(rng: np.random.Generator) -> FaceCnn:
    return FaceCnn(
        weights=[rng.standard_normal(shape, np.float32) * shape[0] ** -0.5 for shape in _SHAPES],
        biases=[np.zeros(shape[1], np.float32) for shape in _SHAPES],
    )


def train(cnn: FaceCnn, batches: Iterable[tuple[Floats, Floats]], count: int) -> None:
    """Adam over `count` batches of patches and their right answers, at a rate that rises and then falls."""
    parameters = cnn.weights + cnn.biases
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    for step, (patches, targets) in enumerate(batches, 1):
        rate = 0.005 * min(step / 100, 1, 1.5 * (1 - step / count) + 0.01)
        gradients = _gradients(cnn, patches, targets)
        for parameter, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
            gradient += 1e-8  # keeps the averages of silent units clear of slow, denormal numbers
            mean += 0.1 * (gradient - mean)
            square += max(0.01, 1 / step) * (gradient * gradient - square)
            parameter -= rate * (mean / (np.sqrt(square) + 1e-4) + 0.03 * parameter)
