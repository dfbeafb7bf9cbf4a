"""What a scene file can say of how a person answers the robot."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tectum.envs.scenes.values import (
    Length,
    Name,
    OneOrMore,
    Ordered,
    Range,
    Seconds,
    Share,
    shipped_or_file,
)
from tectum.envs.voices import WORDS
from tectum.errors import TectumError
from tectum.settings import AnyCase, Settings

ROBOT, SPEAKER = "robot", "speaker"  # what anyone may look at, besides what has a name
MAX_RESPONSES, MAX_TIMES = 32, 20_000

Act = Literal["look", "follow", "wave", "reach", "touch"]
_Delay = Annotated[float, Field(ge=0, le=60)]


class Response(Settings):
    """A pat, a word, a toy held up, or several of them. It follows an act, or comes at set times."""

    to: Annotated[Act, AnyCase] | None = None
    arm: Annotated[Literal["left", "right"], AnyCase] | None = None  # left out: either
    toy: Name | None = None  # that is looked at, reached for or touched
    at_s: Annotated[tuple[Seconds, ...], OneOrMore] | None = Field(None, max_length=MAX_TIMES)

    pat: bool = False
    word: Annotated[str, shipped_or_file("word", WORDS)] | None = None
    show: Name | None = None
    show_s: Length = 3.0

    delay_s: Annotated[tuple[_Delay, _Delay], Range, Ordered] = (0.2, 0.6)
    probability: Share = 1.0
    rest_s: Seconds = 1.0  # after one act, before the next counts

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.to is None) == (self.at_s is None):
            raise TectumError("give either to, the act that is answered, or at_s, the times")
        if not (self.pat or self.word or self.show):
            raise TectumError("a response needs at least one of pat, word and show")
        if self.arm and self.to not in ("wave", "reach", "touch"):
            raise TectumError("arm is for a wave, a reach or a touch")
        if self.toy and self.to not in ("look", "reach", "touch"):
            raise TectumError("toy is for a look, a reach or a touch")
        return self
