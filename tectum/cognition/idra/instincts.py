"""The Global Phylogenetic Module (GPM), IDRA's amygdala: what a newborn already likes."""

from abc import ABC
from collections.abc import Iterable, Set

from pydantic import Field

from tectum.arrays import Floats, Pixels
from tectum.body.observation import HEAD_TOUCH
from tectum.cognition.idra.filters import Saturation
from tectum.cognition.percepts import Moment, vivid_share
from tectum.errors import TectumError
from tectum.settings import Settings


class InstinctConfig(Settings):
    colour: float = Field(0.5, ge=0, le=1)  # the strength of each instinct
    coincidence: float = Field(0.15, ge=0, le=1)
    touch: float = Field(1.0, ge=0, le=1)
    contingency: float = Field(0.6, ge=0, le=1)
    dull: float = Field(0.55, ge=0, le=1)  # saturation up to this, as of skin or wood, is nothing special
    vivid: float = Field(0.75, ge=0, le=1)  # saturation from this up satisfies the instinct fully
    vivid_share: float = Field(0.02, gt=0, le=1)  # as does this share of the whole picture, if it is vivid


class Instinct(ABC):  # noqa: B024 (either method may be left as it is)
    """Subclass this to add an innate liking. Override either method or both; each gives 0 to 1."""

    @property
    def name(self) -> str:
        """What `Agent.lesion` calls it."""
        return type(self).__name__.lower()

    def felt(self, moment: Moment) -> float:
        """How good this step is. The credit goes to what was just looked at or heard."""
        return 0.0

    def seen(self, glimpse: Floats) -> float:
        """How good one thing looks, in a square RGB picture (0 to 1). The credit goes to that thing."""
        return 0.0


class _Innate(Instinct):
    def __init__(self, config: InstinctConfig) -> None:
        self.config = config


class VividColour(_Innate):
    name = "colour"

    def seen(self, glimpse: Floats) -> float:
        config, margin = self.config, len(glimpse) * 3 // 8
        middle = float(Saturation()(glimpse[margin:-margin, margin:-margin]).mean())
        return config.colour * min(max((middle - config.dull) / max(config.vivid - config.dull, 1e-6), 0), 1)

    def anywhere(self, image: Pixels) -> float:
        """The paper's signal, from the whole picture. It is credited to no one thing."""
        config = self.config
        return config.colour * min(vivid_share(image, config.vivid) / config.vivid_share, 1)


class Coincidence(_Innate):
    def felt(self, moment: Moment) -> float:
        return self.config.coincidence * moment.coincidence


class Touch(_Innate):
    def felt(self, moment: Moment) -> float:
        return self.config.touch * float(moment.obs["touch"][HEAD_TOUCH])


class Contingency(_Innate):
    def felt(self, moment: Moment) -> float:
        return self.config.contingency * moment.answered


class Instincts:
    """The GPM. Its signal is that of the strongest instinct."""

    def __init__(self, config: InstinctConfig, added: Iterable[Instinct] = ()) -> None:
        self._colour = VividColour(config)
        self._instincts = [self._colour, Coincidence(config), Touch(config), Contingency(config), *added]
        self.names = tuple(instinct.name for instinct in self._instincts)

    def felt(self, moment: Moment, names: Set[str]) -> tuple[float, str]:
        """The strongest signal of the instincts with these names, and whose it is."""
        return max(
            ((_checked(each, each.felt(moment)), each.name) for each in self._named(names)), default=(0.0, "")
        )

    def seen(self, glimpse: Floats, is_face: bool, names: Set[str]) -> tuple[float, str]:
        """The same for a thing's looks. Colour skips faces: skin in warm light is as vivid as a toy."""
        judges = [each for each in self._named(names) if not (is_face and each is self._colour)]
        return max(((_checked(each, each.seen(glimpse)), each.name) for each in judges), default=(0.0, ""))

    def anywhere(self, image: Pixels, names: Set[str]) -> float:
        return self._colour.anywhere(image) if "colour" in names else 0.0

    def _named(self, names: Set[str]) -> list[Instinct]:
        return [each for each, name in zip(self._instincts, self.names, strict=True) if name in names]


def _checked(instinct: Instinct, signal: float) -> float:
    if not -1e-6 <= signal <= 1 + 1e-6:
        raise TectumError(f"the instinct '{instinct.name}' gave {signal}, which is not from 0 to 1")
    return float(signal)
