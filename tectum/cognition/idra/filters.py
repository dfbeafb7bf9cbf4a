"""Filters: each draws one feature out of a picture or a sound."""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np

from tectum.arrays import Floats
from tectum.cognition.idra.coding import blurred, contrasted, pooled, projected, rectified, unit
from tectum.cognition.idra.spectra import aligned
from tectum.cognition.percepts import OPPONENTS
from tectum.errors import TectumError, unknown

_MAP_PX = 48  # a picture's maps are no larger than this
_FIFTHS = np.linspace(0.1, 0.9, 5)

# Weights over the left half of a face's glimpse. The mouth counts for less, since it moves.
_DOWN, _ACROSS = np.mgrid[:32, :16] - 15.5
_SKIN = np.exp(-((_ACROSS / 5) ** 2) - ((_DOWN - 2) / 3) ** 2)
_SKIN /= _SKIN.sum()
_INNER_FACE = np.clip(4 - 4 * np.hypot(_ACROSS / 7, _DOWN / 9), 0, 1)
_HEAD = np.clip(4 - 4 * np.hypot(_ACROSS / 9.5, (_DOWN + 1.5) / 14), 0, 1) / (
    1 + ((_DOWN > 5) & (_ACROSS > -4))
)
_HEAD /= np.linalg.norm(_HEAD)


class Filter(ABC):
    """Subclass this to give IDRA another view of its stimuli. Each filter feeds a module of its own."""

    modality: Literal["image", "audio"] = "image"
    takes_figure = False  # set it to get a fourth channel, which is 1 on the thing and 0 on its ground

    @abstractmethod
    def __call__(self, stimulus: Floats) -> Floats:
        """The feature of a square RGB picture from 0 to 1, or of a spectrogram in decibels (bands, frames).

        A two-dimensional map goes on through the independent components. A vector is used as it is:
        give it a fixed length, and a scale on which unlike stimuli lie about 1 apart.
        """

    def codes(self, stimulus: Floats, components: Floats, grids: Sequence[int]) -> list[Floats]:
        """The stimulus as each layer receives it, given the layers' grids of pooling cells."""
        if self.modality == "image":
            stimulus = with_figure(stimulus) if self.takes_figure else np.ascontiguousarray(stimulus[..., :3])
        feature = np.asarray(self(stimulus), np.float32)
        if feature.ndim not in (1, 2) or not feature.size or not np.isfinite(feature).all():
            raise TectumError(f"the filter {type(self).__name__} must give a vector or map of finite numbers")
        if feature.ndim == 1:
            return [feature] * len(grids)
        responses = projected(feature, components)
        # In a picture, contrast is mostly the light's doing. In a spectrogram it is part of the word.
        activity = (
            rectified(contrasted(responses), 0.7) if self.modality == "image" else rectified(responses, 0)
        )
        return [pooled(activity, cells) for cells in grids]

    def version(self) -> tuple[float, float, float, float]:
        """A digest of its code for a fixed stimulus, so that any change to the filter is a new version."""
        rows, columns = np.mgrid[:32, :32] - 15.5
        figure = np.hypot(rows - 1, columns + 2) < 9 + 3 * np.cos(5 * np.arctan2(rows, columns))
        ripples = np.sin(np.arange(32 * 32 * 3) ** 1.3).reshape(32, 32, 3)
        picture = np.where(figure[..., None], (0.8, 0.3, 0.1), (0.3, 0.5, 0.6)) + 0.08 * ripples
        stimulus = picture if self.modality == "image" else 60 * picture[..., 0]
        (code,) = self.codes(stimulus.astype(np.float32), ripples[:5, :5].T.astype(np.float32), (4,))
        first, second, third = (np.cos(np.outer((1, 2, 3), np.arange(len(code)) ** 1.5)) @ code).tolist()
        return first, second, third, float(code.sum())


def _shrunk(values: Floats, side: int = _MAP_PX) -> Floats:
    if len(values) <= side:
        return values
    return np.asarray(cv2.resize(values, (side, side), interpolation=cv2.INTER_AREA), np.float32)


def _grey(picture: Floats) -> Floats:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.float32)


def _local_contrast(grey: Floats) -> Floats:
    """How much lighter each pixel is than its neighbours, in units of their spread, whatever the light."""
    grey = grey / (grey.max() + 1e-9)
    levels = np.log(grey + 0.05 * blurred(grey, 4) + 0.004)
    detail = levels - blurred(levels, 1.5)
    spread = np.sqrt(blurred(detail**2, 1.5))
    return np.asarray(detail / (spread + 0.1 * spread.mean() + 1e-4))


class BlackAndWhite(Filter):
    """Each pixel as darker or lighter than its surroundings."""

    def __call__(self, stimulus: Floats) -> Floats:
        return np.tanh(2 * _local_contrast(_shrunk(_grey(stimulus))))


class Edges(Filter):
    """Canny's edges, each as strong as its gradient."""

    def __call__(self, stimulus: Floats) -> Floats:
        contrast = blurred(_local_contrast(_grey(stimulus)), 0.6) * 50
        across, down = (cv2.Sobel(contrast, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
        edges = cv2.Canny(across.astype(np.int16), down.astype(np.int16), 30, 60, L2gradient=True)
        return _shrunk(blurred((edges > 0) * np.sqrt(across**2 + down**2), 0.7))


class Saturation(Filter):
    """From 0 to 1 at each pixel. The hue of a dark pixel is mostly noise, so it counts for less."""

    def __call__(self, stimulus: Floats) -> Floats:
        _, share, brightness = cv2.split(cv2.cvtColor(_shrunk(stimulus), cv2.COLOR_RGB2HSV))
        return np.asarray(share * np.minimum(4 * brightness, 1), np.float32)


def _standardised(figure: Floats) -> Floats:
    """A square map, moved and scaled so that its mass has a standard place and spread.

    A figure with three to six clear arms or corners is also turned, until one of them points up.
    """
    side, mass = len(figure), figure.ravel() ** 2 + 1e-6
    places = np.add.outer(1j * np.arange(side), np.arange(side)).ravel()
    centre = complex(mass @ places / mass.sum())
    from_top = (places - centre) * 1j
    powers = np.cumprod(np.broadcast_to(from_top, (6, side * side)), axis=0)[1:]
    sizes = np.abs(powers) @ mass
    symmetries = (powers[1:] @ mass) / sizes[1:]
    best = int(np.abs(symmetries).argmax())
    turn = np.angle(symmetries[best]) / (best + 3) if abs(symmetries[best]) > 0.35 else 0.0
    zoom = cmath.rect((sizes[0] / mass.sum()) ** 0.5 / (0.27 * side), turn)
    corner = centre - zoom * (1 + 1j) * (side - 1) / 2
    warp = np.array([[zoom.real, -zoom.imag, corner.real], [zoom.imag, zoom.real, corner.imag]])
    return np.asarray(
        cv2.warpAffine(figure, warp, (side, side), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR)
    )


def with_figure(picture: Floats) -> Floats:
    """A picture with no fourth channel is given one: its figure is the colour least like any on its rim."""
    if picture.shape[2] == 4:
        return picture
    pixels = _shrunk(picture)
    rim = np.concatenate([pixels[0, ::4], pixels[-1, ::4], pixels[::4, 0], pixels[::4, -1]])
    colours = pixels.reshape(-1, 3)
    lengths = np.einsum("ij,ij->i", colours, colours)
    to_ground = np.maximum((np.vecdot(rim, rim)[:, None] - 2 * rim @ colours.T).min(axis=0) + lengths, 0)
    figure = to_ground @ colours / (to_ground.sum() + 1e-9)
    to_figure = np.maximum(figure @ figure - 2 * colours @ figure + lengths, 0)
    return np.dstack([pixels, (to_ground / (to_ground + to_figure + 1e-4)).reshape(pixels.shape[:2])])


def even_colour(glimpse: Floats) -> Floats | None:
    """The colour of a figure that has just one, as a shape cut from card does."""
    depth = cv2.erode(np.ascontiguousarray(glimpse[..., 3]), np.ones((3, 3)))
    inside = glimpse[depth >= 0.9 * depth.max(), :3]
    colour: Floats = np.sort(inside, axis=0)[len(inside) // 2]
    even = cv2.inRange(inside[None], colour - 0.035, colour + 0.035)
    return colour if cv2.countNonZero(even) > 0.7 * len(inside) else None


class Silhouette(Filter):
    """The figure in white and its plain ground in black, whatever their colours, place, size and tilt."""

    def __call__(self, stimulus: Floats) -> Floats:
        return _standardised(np.ascontiguousarray(with_figure(stimulus)[..., 3]))


class Outline(Filter):
    """The same on any ground, from the outline that the retina found."""

    takes_figure = True

    def __call__(self, stimulus: Floats) -> Floats:
        figure = np.ascontiguousarray(stimulus[..., 3])
        if (colour := even_colour(stimulus)) is not None:  # its own colour then shows its edge more exactly
            gap = np.abs(stimulus[..., :3] - colour).max(axis=2)
            figure = cv2.dilate(figure, np.ones((3, 3))) * np.clip(1.5 - gap / 0.08, 0, 1)
        return _standardised(_shrunk(blurred(figure, len(figure) / 40), 24))

    def codes(self, stimulus: Floats, components: Floats, grids: Sequence[int]) -> list[Floats]:
        """Spread further apart, since most outlines are roughly alike."""
        return [1.45 * code for code in super().codes(stimulus, components, grids)]


class Palette(Filter):
    """The figure's colours: their spread, their hue from its shadows to its lights, and its texture.

    Their mean counts for less, since the light changes it. A wide spread is scaled down, or a gaudy toy
    would never look the same twice.
    """

    takes_figure = True

    def __call__(self, stimulus: Floats) -> Floats:
        inside = stimulus[stimulus[..., 3] > 0.85 * stimulus[..., 3].max() - 1e-6, :3]
        colours = np.log(inside + 0.04) @ OPPONENTS.T
        mean = colours.mean(axis=0)
        colours -= mean
        colours /= np.sqrt(1 + np.mean(colours**2, axis=0) / np.square((0.8, 0.2, 0.2)))
        quantiles = np.sort(colours, axis=0)[(_FIFTHS * len(colours)).astype(int)]
        by_brightness = np.resize(
            colours[colours[:, 0].argsort(kind="stable"), 1:], (max(len(colours), 4), 2)
        )
        hues = [part.mean(axis=0) for part in np.array_split(by_brightness, 4)]
        return np.concatenate(
            [
                mean * (0.65, 2, 2),
                (quantiles * (1.15, 2.9, 2.9)).ravel(),
                3.2 * np.ravel(hues),
                _texture(stimulus),
            ]
        )


def _texture(glimpse: Floats) -> tuple[float, float]:
    """How little of the ellipse around it a figure fills, and how rough its surface is."""
    figure, light = np.ascontiguousarray(glimpse[..., 3]) + 1e-3, np.log(glimpse[..., 1] + 0.04)
    moments, inner = cv2.moments(figure), cv2.erode(figure, np.ones((3, 3))) ** 2
    ellipse = 4 * math.pi * math.sqrt(max(moments["mu20"] * moments["mu02"] - moments["mu11"] ** 2, 1e-12))
    roughness = np.vdot(inner, np.abs(light - cv2.blur(light, (3, 3)))) / inner.sum()
    return 1.6 * (1 - min(moments["m00"] ** 2 / ellipse, 1)), 2.5 * math.sqrt(roughness)


class Features(Filter):
    """A face and its hair, as lighter, darker or other in hue than its skin. Its two halves are averaged."""

    def __call__(self, stimulus: Floats) -> Floats:
        logs = blurred(np.log(cv2.resize(stimulus, (32, 32), interpolation=cv2.INTER_AREA) + 0.02), 0.9)
        colours = (logs[:, :16] + logs[:, :15:-1]) / 2 @ OPPONENTS.T
        skin = np.tensordot(_SKIN, colours, 2)
        colours -= skin
        colours[..., 0], colours[..., 1:] = 0.6 * np.tanh(colours[..., 0] / 0.6), 2 * colours[..., 1:]
        detail = (colours[..., 0] - blurred(np.ascontiguousarray(colours[..., 0]), 2)) * _INNER_FACE
        parts = colours * _HEAD[..., None], 0.15 * detail / (np.linalg.norm(detail) + 0.04)
        return np.concatenate(
            [2 * parts[0][::2, 1::2].ravel(), parts[1][6:26, 8:].ravel(), skin * (0.1, 0.3, 0.3)]
        )


class Colours(Filter):
    """The coarse layout of lightness and colour."""

    def __call__(self, stimulus: Floats) -> Floats:
        return np.asarray(np.log(_shrunk(stimulus, 8)[1:-1, 2:-2].ravel() + 0.06) / 6)


class Spectrum(Filter):
    """The spectrogram around the middle of a word."""

    modality = "audio"

    def __call__(self, stimulus: Floats) -> Floats:
        return aligned(stimulus, 0.5, 0)


class Cepstrum(Filter):
    """The broad shape of the spectrogram from the start of a word, without the pitch of the voice."""

    modality = "audio"

    def __call__(self, stimulus: Floats) -> Floats:
        levels = aligned(stimulus, 0.1, 8)
        ripples = cv2.dct(levels - levels.mean())[:12, :16]
        # Fine ripples are weaker than broad ones, but tell as much.
        return unit((ripples * np.sqrt(np.outer(np.arange(1, 13), np.arange(1, 17)))).ravel())


FILTERS: dict[str, type[Filter]] = {
    "edges": Edges,
    "black-and-white": BlackAndWhite,
    "saturation": Saturation,
    "silhouette": Silhouette,
    "colours": Colours,
    "outline": Outline,
    "palette": Palette,
    "features": Features,
    "spectrum": Spectrum,
    "cepstrum": Cepstrum,
}


def filter_for(choice: str | Filter, modality: str) -> Filter:
    """A filter, or the one with that name, once it is known to suit the modality."""
    if not isinstance(choice, Filter):
        if choice not in FILTERS:
            raise unknown("filter", str(choice), FILTERS)
        choice = FILTERS[choice]()
    if choice.modality != modality:
        raise TectumError(f"the filter {type(choice).__name__} does not take the modality '{modality}'")
    return choice
