"""The protocol file: stimuli, and phases of trials."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tectum.envs.protocols.stimuli import COLOUR, TOUCH, Stimulus
from tectum.envs.scenes.values import Name, OneOrMore
from tectum.errors import TectumError, unknown
from tectum.files.toml import preset_name, read_settings
from tectum.settings import AnyCase, Settings

MAX_TRIALS = 5000  # in one phase
MAX_AT_ONCE = 3  # seen stimuli in one trial, so that all are in view
MAX_STIMULI, MAX_FILES = 64, 1000
SPEECH_ONSET_S = 0.4  # after the talkers appear
TURN_S = 1.0  # the time that each talker needs

_FOLDER = Path(__file__).parent
SHIPPED = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))

_Event = Annotated[Name, BeforeValidator(lambda given: COLOUR if str(given).lower() == "color" else given)]
_Azimuths = Annotated[tuple[Annotated[float, Field(ge=-45, le=45)], ...], OneOrMore]


class Trials(Settings):
    """Trials of one kind. A phase shuffles its kinds together."""

    name: Name | None = None  # in the score
    show: Annotated[tuple[Name, ...], OneOrMore] = ()  # several make a compound; none, the event alone
    named: int = Field(0, ge=0, le=MAX_AT_ONCE)  # in place of `show`: so many things, with their names
    mismatched: bool = False  # the names are drawn apart from the things
    count: int = Field(ge=1, le=MAX_TRIALS)
    show_s: float | None = Field(None, ge=0.04)  # how long they stay; by default, to the trial's end
    event: _Event | None = None  # touch, colour, or a stimulus that joins the others
    probability: float = Field(1.0, ge=0, le=1)  # the share of these trials that have the event
    delay_s: float = Field(0.0, ge=0)  # from the trial's start to the event
    event_s: float | None = Field(None, ge=0.04)  # how long it lasts; by default, to the trial's end
    jitter_s: float = Field(0.0, ge=0)  # the most that a trial adds to both `delay_s` and `show_s`
    azimuth_deg: _Azimuths = ()  # of each stimulus, in half the trials; the others mirror it

    @property
    def joining(self) -> tuple[str, ...]:
        """The event, if it is a stimulus."""
        return () if self.event in (None, TOUCH, COLOUR) else (str(self.event),)

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if not self.event and (self.probability < 1 or self.delay_s or self.event_s):
            raise TectumError("probability, delay_s and event_s need an event")
        if self.named and (self.show or self.azimuth_deg):
            raise TectumError("named draws what is shown and where, so it takes no show or azimuth_deg")
        if self.mismatched and not self.named:
            raise TectumError("mismatched needs named")
        if self.azimuth_deg and len(self.azimuth_deg) != (count := len(self.show + self.joining)):
            raise TectumError(f"azimuth_deg needs {count} angles: one for each stimulus, the event last")
        return self


class Test(Settings):
    """Two stimuli side by side, with no event."""

    choices: tuple[Name, Name] | None = None
    named: bool = False  # in place of `choices`: two things that have names, one of which is said
    count: int = Field(8, ge=2, le=MAX_TRIALS, multiple_of=2)
    score_s: float = Field(2.0, ge=0.04, le=60)

    @model_validator(mode="after")
    def _has_choices(self) -> Self:
        if bool(self.choices) == self.named:
            raise TectumError("a test needs either choices or named = true")
        return self


class Phase(Settings):
    """One episode: either trials or a test."""

    name: Name
    trials: tuple[Trials, ...] = Field((), max_length=100)
    test: Test | None = None
    learning: bool = True  # by default, off in a test
    wait_s: float = Field(0.0, ge=0, le=3600)  # with no stimulus, before the first trial
    trial_s: float = Field(2.0, ge=0.04, le=60)
    gap_s: float = Field(0.4, ge=0.04, le=600)  # with no stimulus, after each trial
    held: bool | None = None  # in place of each thing's own `held`
    arrangement: Annotated[Literal["alternating", "random"], AnyCase] = "alternating"  # of sides and turns
    measure: Annotated[Literal["looking", "habituation", "latency"], AnyCase] = "looking"

    @property
    def is_test(self) -> bool:
        return self.test is not None

    @model_validator(mode="before")
    @classmethod
    def _tests_are_frozen(cls, values: Any) -> Any:
        keys = {str(key).lower() for key in values if values[key]} if isinstance(values, dict) else set()
        if "test" in keys and "learning" not in {str(key).lower() for key in values}:
            return {**values, "learning": False}
        return values

    @model_validator(mode="after")
    def _is_trials_or_a_test(self) -> Self:
        if bool(self.trials) == self.is_test:
            raise TectumError(f"phase '{self.name}' needs either trials or a test")
        if self.is_test and self.trial_s != Phase.model_fields["trial_s"].default:
            raise TectumError(f"phase '{self.name}' is a test, so test.score_s sets its length, not trial_s")
        if self.is_test and (self.arrangement, self.measure) != ("alternating", "looking"):
            raise TectumError(f"phase '{self.name}' is a test, so it takes no arrangement or measure")
        count = sum(kind.count for kind in self.trials)
        if count > MAX_TRIALS:
            raise TectumError(f"phase '{self.name}' is over the limit of {MAX_TRIALS} trials")
        if self.measure == "habituation" and count < 3:
            raise TectumError(f"phase '{self.name}' needs 3 trials to measure habituation")
        return self


class Protocol(Settings):
    """Written for pairing 0. In trials, pairing 1 swaps the two stimuli of each counterbalanced pair."""

    stimuli: tuple[Stimulus, ...] = Field(min_length=1, max_length=MAX_STIMULI)
    counterbalance: tuple[tuple[Name, Name], ...] = ()
    names: tuple[tuple[Name, Name], ...] = ()  # things, each with the word or sound that names it
    phases: tuple[Phase, ...] = Field(min_length=1, max_length=100)

    def stimulus(self, name: str) -> Stimulus:
        """The stimulus of this name."""
        named = {each.name: each for each in self.stimuli}
        if name not in named:
            raise unknown("stimulus", name, named)
        return named[name]

    def phase(self, name: str) -> Phase:
        """The phase of this name, in any letter case."""
        named = {each.name: each for each in self.phases}
        if str(name).lower() not in named:
            raise unknown("phase", str(name), named)
        return named[name.lower()]

    def partner(self, name: str) -> str:
        """What pairing 1 shows in a stimulus's place."""
        return next((pair[pair[0] == name] for pair in self.counterbalance if name in pair), name)

    def used_in(self, phase: Phase) -> list[Stimulus]:
        """All that the phase can show, in an order that does not tell the pairing."""
        used = {name for kind in phase.trials for name in kind.show + kind.joining}
        used.update(phase.test.choices or () if phase.test else ())
        if phase.test.named if phase.test else any(kind.named for kind in phase.trials):
            used.update(*self.names)
        return [self.stimulus(name) for name in sorted(used | set(map(self.partner, used)))]

    def check_phase(self, phase: Phase, turn_s: float = TURN_S) -> None:
        """Refuse a phase that cannot be run, given the time that each talker or sound needs."""
        try:
            if phase.test:
                self._check_test(phase.test)
            for kind in phase.trials:
                shown = self._check_stimuli(kind, phase)
                self._check_times(kind, phase, sum(not each.is_thing for each in shown), turn_s)
        except TectumError as error:
            raise TectumError(f"phase '{phase.name}': {error}") from None

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        _refuse_repeats("stimuli", [each.name for each in self.stimuli])
        _refuse_repeats("phases", [each.name for each in self.phases])
        _refuse_repeats("counterbalance", [name for pair in self.counterbalance for name in pair])
        _refuse_repeats("names", [name for pair in self.names for name in pair])
        if sum(len(each.files) for each in self.stimuli) > MAX_FILES:
            raise TectumError(f"the stimuli are over the limit of {MAX_FILES:,} files")
        for first, second in (map(self.stimulus, pair) for pair in self.counterbalance):
            if (first.is_thing, first.is_seen) != (second.is_thing, second.is_seen):
                raise TectumError(
                    f"counterbalance: '{first.name}' and '{second.name}' must both be things, "
                    "both be people or seen words, or both be unseen"
                )
        for thing, label in (map(self.stimulus, pair) for pair in self.names):
            if not thing.is_thing or label.is_seen:
                raise TectumError(
                    f"names: '{thing.name}' must be a thing, and '{label.name}' a sound or an unseen word"
                )
        for phase in self.phases:
            self.check_phase(phase)
        return self

    def _check_test(self, test: Test) -> None:
        if not test.choices:
            if len(self.names) < 2:
                raise TectumError("a named test needs two pairs in names")
            return
        first, second = map(self.stimulus, test.choices)
        _refuse_repeats("choices", list(test.choices))
        if {self.partner(first.name), self.partner(second.name)} != set(test.choices):
            raise TectumError("the choices must be counterbalanced with each other, or not at all")
        if first.is_clip != second.is_clip:
            raise TectumError("a word or sound can be tested only against another")

    def _check_stimuli(self, kind: Trials, phase: Phase) -> list[Stimulus]:
        """Returns what one such trial shows from its start."""
        if kind.event not in (None, TOUCH, COLOUR, *(each.name for each in self.stimuli)):
            raise unknown("event", str(kind.event), [TOUCH, COLOUR, *(each.name for each in self.stimuli)])
        if kind.named > len(self.names):
            raise TectumError(f"named = {kind.named} needs as many pairs in names")
        pool = kind.show or [name for pair in self.names if kind.named for name in pair]
        _refuse_repeats("a trial", [*pool, *kind.joining])
        shown = [self.stimulus(name) for name in kind.show or pool[: 2 * kind.named]]
        joining = [self.stimulus(name) for name in kind.joining]
        if sum(each.is_seen for each in shown + joining) > MAX_AT_ONCE:
            raise TectumError(f"a trial can have {MAX_AT_ONCE} stimuli in sight, counting its event")
        if kind.event == COLOUR and not all(
            any(self.stimulus(name).shape for name in names) for names in (pool, map(self.partner, pool))
        ):
            raise TectumError("colour needs a shape to be shown, in both pairings")
        if phase.measure == "latency" and not (
            kind.name and any(each.is_seen for each in shown) and joining and joining[0].is_seen
        ):
            raise TectumError("to measure latency, trials need a name, and seen stimuli as show and as event")
        return shown

    def _check_times(self, kind: Trials, phase: Phase, talkers: int, turn_s: float) -> None:
        # A touch may come in the gap, after the stimuli have gone.
        latest_s = phase.trial_s + phase.gap_s * (kind.event == TOUCH)
        delay_s = kind.delay_s + kind.jitter_s
        if delay_s + (kind.event_s or 0.04) > latest_s + 1e-9:
            raise TectumError(f"'{kind.event}' must end within {latest_s:g} s of its trial's start")
        if delay_s + 0.04 > phase.trial_s + 1e-9 and not kind.event_s:
            raise TectumError("a touch that starts in the gap needs event_s")
        if kind.show_s and kind.show_s + kind.jitter_s > phase.trial_s + 1e-9:
            raise TectumError(f"show_s and jitter_s must together be within trial_s, {phase.trial_s:g}")
        needs_s = SPEECH_ONSET_S + turn_s * talkers
        if talkers and (kind.show_s or phase.trial_s) < needs_s - 1e-9:
            key = "show_s" if kind.show_s else "trial_s"
            raise TectumError(f"{key} must be at least {needs_s:g} for everyone to speak")
        joins_to_speak = kind.joining and not self.stimulus(*kind.joining).is_thing
        if joins_to_speak and (kind.event_s or phase.trial_s - delay_s) < SPEECH_ONSET_S + turn_s - 1e-9:
            raise TectumError(f"'{kind.event}' must stay for {SPEECH_ONSET_S + turn_s:g} s to speak")


def _refuse_repeats(where: str, names: list[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise TectumError(f"'{name}' is named twice in {where}")
        seen.add(name)


ProtocolSource = Protocol | Mapping[str, Any] | str | Path


def load_protocol(source: ProtocolSource) -> Protocol:
    """A shipped protocol by name, a TOML file, or such a file's contents."""
    if isinstance(source, Protocol):
        return source
    if isinstance(source, Mapping):
        return Protocol.checked(source, "protocol")
    name = preset_name("protocol", source, SHIPPED)
    return read_settings(_FOLDER / f"{name}.toml" if name else source, Protocol)
