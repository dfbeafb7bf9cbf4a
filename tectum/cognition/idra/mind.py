"""IDRA in the agent's loop: it says what each candidate is worth, and learns that from its instincts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tectum.arrays import Floats
from tectum.body.observation import SIGHT, STEP_S
from tectum.cognition.idra.config import IdraConfig
from tectum.cognition.idra.contingency import Contingencies
from tectum.cognition.idra.credit import Encounter, due_lessons, follow_encounters
from tectum.cognition.idra.instincts import Instinct, Instincts
from tectum.cognition.idra.knowledge import Knowledge
from tectum.cognition.idra.poses import body_code
from tectum.cognition.idra.sense import Impression, Sense
from tectum.cognition.idra.stored import StoredIdra
from tectum.cognition.idra.utterances import Listening
from tectum.cognition.percepts import SATED, Appraisal, Candidate, Candidates, Moment, Sought, Valuation

_LESSON_STEPS, _REVIEW_STEPS = 5, 25
_DULL_STEPS = 24  # between glimpses of something still, that is not looked at
_KNOWN_S, _KNOWN_WAIT = 6.0, 3.0  # what has been in view for this long waits this many times longer
_NAMED_S = 4.0  # a name draws the gaze in full for half of this
_MOST_SOUGHT = 12
_PLAIN = 0.3  # a thing of one colour stands out by itself, and a search would find that colour everywhere
_COMING_S, _SECONDARY = 0.5, 0.4  # a goal that has come this lately pays this share of its value
_FELT_FADING, _VALUE_FADING = 0.88, 0.99  # in a step, of what is no longer a surprise
_RELIEF = 0.5  # what is felt above this ends satiation
_RENEWED_S = 0.5  # of speech, in which a person becomes fresh again
_FAMILIAR_GLIMPSES, _STALE = 200, 0.2  # over which a thing loses this share of its novelty for good

_Valuations = dict[int, Valuation]  # by the candidate's identity


class Intact(NamedTuple):
    """The modules that work."""

    cm: bool
    om: bool
    instincts: frozenset[str]


@dataclass
class MindState:
    steps: int = 0
    glimpsed_step: int = 0
    felt: tuple[float, str] = (0.0, "")  # the most since the last lesson, and by which instinct
    seen_by: str = ""  # the instinct that last liked a thing's looks
    encounters: list[Encounter] = field(default_factory=list)
    listening: Listening = field(default_factory=Listening)
    speaker: int | None = None  # of the utterance under way
    present: list[int] = field(default_factory=list)  # the things shown in it, once for each step
    called: list[tuple[int, float]] = field(default_factory=list)  # the things that a word last named
    called_step: int = 0
    sound: Floats | None = None  # the activations for the latest utterance, fading
    sound_value: float = 0.0
    body: Floats | None = None  # the last step's code
    held_s: float = 0.0
    yaw: float = 0.0  # of the attended face, when `facing` was worked out
    facing: Floats | None = None
    contingencies: Contingencies = field(default_factory=Contingencies)
    expected: tuple[float, float] = (0.0, 0.0)  # the felt signal and the value that have lately come, fading
    founded: list[int] = field(default_factory=list)  # in this step


class Mind:
    def __init__(self, config: IdraConfig, stored: StoredIdra, plugins: Sequence[object] = ()) -> None:
        self.config, self.learned = config, Knowledge(config, stored, plugins)
        self.sight, self.hearing = self.learned.senses["sight"], self.learned.senses["hearing"]
        self._instincts = Instincts(
            config.instincts, [each for each in plugins if isinstance(each, Instinct)]
        )
        self.instinct_names = self._instincts.names
        self.intact = Intact(True, True, frozenset(self.instinct_names))
        self.recent = MindState()

    def reset(self) -> None:
        self.recent = MindState()

    def appraise(self, moment: Moment, learning: bool) -> tuple[Candidates, Appraisal]:
        recent, intact = self.recent, self.intact
        recent.steps += 1
        self.learned.steps += learning
        recent.founded, moment = [], moment._replace(answered=recent.contingencies.follow(moment))
        felt = self._instincts.felt(moment, intact.instincts)
        recent.felt = max(recent.felt, felt)
        valuations = {each.identity: each.valuation for each in moment.candidates}
        self._look(moment, valuations, learning)
        self._listen(moment, valuations, learning)
        candidates = tuple(
            self._revise(each, valuations[each.identity], moment.attended, felt[0], learning)
            for each in moment.candidates
        )
        if not (learning and intact.cm and intact.om):
            recent.encounters, recent.felt = [], (0.0, "")
        elif recent.steps % _LESSON_STEPS == 0:
            self._learn(candidates, moment.attended)
        anywhere = self._instincts.anywhere(moment.obs["image"], intact.instincts)
        vivid = max([anywhere, *(each.valuation.instinct for each in candidates if each.box)])
        instinct = max(felt[0], vivid)
        attended = next((each for each in candidates if each.box and each.identity == moment.attended), None)
        relevance = max(instinct, attended.valuation.value if attended else 0.0, recent.sound_value)
        return candidates, Appraisal(
            self._activations(attended, learning),
            relevance,
            instinct,
            self._feel(moment, learning),
            self._sought(candidates),
            self._surprise(candidates, felt[0]),
            self._wanted(learning),
            tuple(recent.founded),
            vivid,
            recent.held_s,
            recent.contingencies.answered_arm if felt[0] and felt[1] == "contingency" else None,
        )

    def _surprise(self, candidates: Candidates, felt: float) -> float:
        """Only a rise counts, so that neither a long touch nor a goal that stays in view pays twice."""
        recent = self.recent
        come = max((each.valuation.value for each in candidates if each.still_s < _COMING_S), default=0.0)
        now, before = (felt, _SECONDARY * max(come, recent.sound_value)), recent.expected
        recent.expected = max(now[0], before[0] * _FELT_FADING), max(now[1], before[1] * _VALUE_FADING)
        return max(now[0] - before[0], 0) + max(now[1] - before[1], 0)

    def _wanted(self, learning: bool) -> float:
        if not (self.intact.cm and self.intact.om):
            return 0.0
        age_s, config = self.learned.age_s, self.config
        return max(
            (
                each.value
                for each in self.learned.things.established()
                if each.value >= config.goal_value
                and learning * each.satiation * math.exp((each.sated_s - age_s) / config.recovery_s) < SATED
            ),
            default=0.0,
        )

    def _perceive(self, sense: Sense, stimulus: Floats, instinct: float, learning: bool) -> Impression:
        seen = sense.perceive(
            stimulus, max(instinct, self.recent.felt[0]), self.learned.age_s if learning else None
        )
        self.recent.founded += [self.learned.first_place(sense) + place for place in seen.founded]
        return seen if self.intact.om else seen._replace(value=0.0)

    def _look(self, moment: Moment, valuations: _Valuations, learning: bool) -> None:
        """Glimpse a new candidate at once, and else the one that has waited longest and matters most."""
        recent = self.recent

        def urgency(each: Candidate) -> float:
            waited = recent.steps - (each.valuation.glimpsed_step or -1000)
            staleness = 1 + (_KNOWN_WAIT - 1) * min(each.valuation.known_s / _KNOWN_S, 1)
            return waited * ((1 + 3 * (each.identity == moment.attended)) / staleness + 7 * each.shown)

        chosen = max((each for each in moment.candidates if each.box), key=urgency, default=None)
        if not (chosen and urgency(chosen) >= _DULL_STEPS and moment.obs["fresh"][SIGHT]):
            return
        valuation = chosen.valuation
        if valuation.glimpsed_step and recent.steps - recent.glimpsed_step < self.config.glimpse_steps:
            return
        glimpse = self.learned.glimpse(moment.obs["image"], chosen)
        instinct, by = self._instincts.seen(glimpse[..., :3].copy(), chosen.face > 0.5, self.intact.instincts)
        recent.glimpsed_step, recent.seen_by = recent.steps, by if instinct else recent.seen_by
        if self.intact.cm:
            valuation = self._categorise(chosen, glimpse, instinct, learning)
        valuations[chosen.identity] = valuation._replace(instinct=instinct, glimpsed_step=recent.steps)

    def _categorise(
        self, candidate: Candidate, glimpse: Floats, instinct: float, learning: bool
    ) -> Valuation:
        before, things, sense = (
            candidate.valuation,
            self.learned.things,
            self.learned.senses[self.learned.sense_of(candidate)],
        )
        teaching = learning and candidate.clear and before.glimpsed_step > 0  # at first it may be half come
        seen = self._perceive(sense, glimpse, instinct, teaching)
        thing, value = candidate.resembles, seen.value
        if thing is not None and thing in things:
            value = things[thing].value * candidate.salience * (0.8 + 0.2 * value) * self.intact.om
        else:
            thing = things.identify(candidate, glimpse, sense, seen, self.learned.age_s if teaching else None)
        if (
            before.traced
            and candidate.clear
            and not candidate.face
            and before.thing in things
            and thing not in (None, before.thing)
        ):
            before = Valuation()  # something else is there now
        share = 1.0 if not before.glimpsed_step else 0.5 if candidate.clear or value > before.learned else 0.1
        return before._replace(
            thing=thing or before.thing,
            traced=before.traced or teaching or not learning,
            activations=seen.activations,
            learned=before.learned + share * (value - before.learned),
        )

    def _listen(self, moment: Moment, valuations: _Valuations, learning: bool) -> None:
        """Categorise each utterance as it ends, and lend a lone word's value to whoever said it."""
        recent, config = self.recent, self.config
        if not (len(moment.obs["audio"]) and self.intact.cm):
            return
        if recent.sound is not None:
            recent.sound, recent.sound_value = recent.sound * 0.95, recent.sound_value * 0.95
            if recent.sound.max() < 0.01:
                recent.sound, recent.sound_value = None, 0.0
        if recent.listening.steps <= 1:
            recent.speaker, recent.present = None, []
        recent.speaker = moment.heard or recent.speaker
        recent.present += sorted(_nameable(moment))
        steps = recent.listening.steps + 1
        if (
            levels := recent.listening.follow(moment.obs["audio"], moment.voice > config.voice_level)
        ) is None:
            return
        word = self._perceive(self.hearing, levels, 0.0, learning)
        recent.sound, recent.sound_value = word.activations, word.value
        seconds = config.credit.encounter_s
        recent.encounters.append(Encounter(None, "hearing", word.activations, word.value, seconds, 0.0))
        speaker = recent.speaker or moment.attended or 0
        mouths = {each.identity for each in moment.candidates if each.cues.moved_s < 1}
        if speaker in mouths and recent.listening.died_away:
            valuations[speaker] = valuations[speaker]._replace(word=word.value, word_step=recent.steps)
        self._name(
            word,
            {thing: min(2 * recent.present.count(thing) / steps, 1.0) for thing in recent.present},
            learning,
        )

    def _name(self, word: Impression, present: dict[int, float], learning: bool) -> None:
        """Only a word on its own is a name, and not the start of running speech."""
        recent, names, row = self.recent, self.learned.names, word.rows[0]
        if row is not None and row in word.founded:
            names.forget(row)
        if recent.listening.died_away:
            if called := names.called(word.distances[0]):
                recent.called, recent.called_step = [*called.items()], recent.steps
            if learning and row is not None:
                names.learn(row, present)

    def _revise(
        self, candidate: Candidate, valuation: Valuation, attended: int | None, felt: float, learning: bool
    ) -> Candidate:
        """One step's change in a valuation. An agent that does not learn finds everything fresh."""
        config, value, satiation, novelty = self.config, valuation.learned, 0.0, 1.0
        if valuation.word is not None:
            recency = _recency(self.recent.steps - valuation.word_step, config.word_s)
            value += config.word_share * recency * (valuation.word - value)
        if learning:
            thing, age_s = self.learned.things.get(valuation.thing or 0), self.learned.age_s
            satiation, since_s = (
                (thing.satiation, age_s - thing.sated_s) if thing else (valuation.satiation, STEP_S)
            )
            looked_at, cues = candidate.identity == attended and candidate.box is not None, candidate.cues
            if felt > _RELIEF and (looked_at or candidate.shown):
                satiation = 0.0
            elif cues.spoke_s < _RENEWED_S:
                satiation *= math.exp(-STEP_S / _RENEWED_S)
            elif looked_at and cues.spoke_s > 1 and cues.moved_s > 1:
                satiation += STEP_S / config.satiation_s
            else:
                satiation *= math.exp(-since_s / config.recovery_s)
            if thing:
                thing.satiation, thing.sated_s = satiation, age_s
                novelty -= _STALE * min(thing.glimpses / _FAMILIAR_GLIMPSES, 1)
        valuation = valuation._replace(
            value=max(valuation.instinct, value * (self.intact.cm and self.intact.om)),
            traced=valuation.traced and candidate.unseen_s < 0.2,
            known_s=valuation.known_s + STEP_S * (candidate.box is not None),
            novelty=novelty,
            satiation=satiation,
            named=self._named(valuation.thing),
        )
        return candidate._replace(valuation=valuation)

    def _named(self, thing: int | None) -> float:
        for number, strength in self.recent.called:
            if number == thing:
                return strength * _recency(self.recent.steps - self.recent.called_step, _NAMED_S)
        return 0.0

    def _sought(self, candidates: Candidates) -> tuple[Sought, ...]:
        """What has just been named, and what is liked, unless it is plainly in view."""
        in_view = {each.valuation.thing for each in candidates if each.box and each.shown}
        wants = [
            (max(2 * self._named(each.number), each.value * self.intact.om), each.number, each.views)
            for each in self.learned.things.established()
            if each.shown and each.plain < _PLAIN and each.number not in in_view and self.intact.cm
        ]
        wanted = sorted((each for each in wants if each[0] >= self.config.goal_value), reverse=True)
        return tuple(Sought(number, views) for _, number, views in wanted[:_MOST_SOUGHT])

    def _learn(self, candidates: Candidates, attended: int | None) -> None:
        recent, learned, elapsed_s = self.recent, self.learned, _LESSON_STEPS * STEP_S
        (felt, felt_by), recent.felt = recent.felt, (0.0, "")
        sights = [(learned.sense_of(each), each) for each in candidates]
        at_stake = follow_encounters(recent.encounters, sights, attended, felt, elapsed_s, self.config.credit)
        for each in at_stake:
            credit, teacher = max(
                (each.felt, felt_by), (each.seen, recent.seen_by), (each.company / 2, "another goal")
            )
            if credit and (thing := learned.things.get(each.encounter.thing or 0)):
                thing.teachers[teacher] = thing.teachers.get(teacher, 0.0) + credit**4  # strong ones tell
        for sense, lesson in due_lessons(recent.encounters, at_stake, elapsed_s, self.config):
            learned.senses[sense].teach(lesson)
        if recent.steps % _REVIEW_STEPS == 0:
            learned.things.revalue(learned.senses.values(), learned.age_s)
            for own in learned.senses.values():
                own.note_goals(self.config.goal_value, learned.age_s)

    def _activations(self, attended: Candidate | None, learning: bool) -> Floats:
        active = {"hearing": self.recent.sound}
        if attended:
            active[self.learned.sense_of(attended)] = attended.valuation.activations
        parts = ((active.get(name), sense.size) for name, sense in self.learned.senses.items())
        turned = self._facing(attended, learning)
        return np.concatenate(
            [*(np.zeros(size, np.float32) if own is None else own for own, size in parts), turned]
        )

    def _facing(self, attended: Candidate | None, learning: bool) -> Floats:
        """The activations for the way that a face is turned, which change only with its yaw."""
        recent, capacity = self.recent, self.config.facing.capacity
        if not (attended and attended.face > 0.5 and self.intact.cm):
            return np.zeros(capacity, np.float32)
        if recent.facing is None or attended.yaw != recent.yaw:
            recent.yaw, code = attended.yaw, np.array([attended.yaw])
            if learning:
                self.learned.facing.categorise(code, code)
            ways = self.learned.facing.perceive(code)[:capacity]
            recent.facing = np.concatenate([ways, np.zeros(capacity - len(ways))]).astype(np.float32)
        return recent.facing

    def _feel(self, moment: Moment, learning: bool) -> Floats | None:
        code, before = body_code(moment.obs), self.recent.body
        self.recent.body, self.recent.held_s = code, (self.recent.held_s + STEP_S) * (before is not None)
        if code is None or not self.intact.cm:
            return None if code is None else np.zeros(0)
        if learning:
            self.learned.body.categorise(code, before)
        return self.learned.body.perceive(code)


def _nameable(moment: Moment) -> set[int]:
    """The things that a word may be about: those that are being shown, and an object that is looked at."""
    return {
        each.valuation.thing
        for each in moment.candidates
        if each.box and each.valuation.thing and not each.cues.speaking
        if each.shown or (each.identity == moment.attended and not each.face)
    }


def _recency(steps: int, lasting_s: float) -> float:
    """1 for the first half of that time, and then falling to 0."""
    return min(max(2 - 2 * steps * STEP_S / lasting_s, 0.0), 1.0)
