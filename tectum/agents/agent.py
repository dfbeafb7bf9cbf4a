"""The agent: the superior colliculus says where, IDRA says what matters, and the motor system says how."""

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np

from tectum.agents import birth, lesions
from tectum.agents.config import AgentConfig, ConfigSource, load_config
from tectum.agents.face_finders import face_finder
from tectum.agents.observations import check_observation
from tectum.agents.plugins import Plugin, as_raised, only, plugin_classes, plugin_name
from tectum.agents.report import Report, report_of
from tectum.agents.saving import AgentFile, Feedback, ShortTerm, agent_bytes, opening_agent
from tectum.agents.skills import Skill, skills_of
from tectum.arrays import Floats, Pixels
from tectum.body.action import to_action
from tectum.body.base import observation_space
from tectum.body.observation import Observation
from tectum.cognition import FaceFinder, Movement, Policy
from tectum.cognition.attention.attention import Attention
from tectum.cognition.hearing.ears import Ears
from tectum.cognition.idra.mind import Mind
from tectum.cognition.idra.sense import Category
from tectum.cognition.idra.stimuli import as_pixels, as_spectrogram
from tectum.cognition.idra.things import Thing
from tectum.cognition.motor.gaze import Gaze
from tectum.cognition.motor.learned_policy import LearnedPolicy
from tectum.cognition.motor.policy import joint_targets
from tectum.cognition.motor.safety import ArmGuard
from tectum.cognition.percepts import Appraisal, Moment, Situation, identified
from tectum.cognition.retina.isolation import middle_things
from tectum.cognition.retina.retina import Retina
from tectum.cognition.sc.colliculus import Colliculus
from tectum.cognition.speakers.speakers import Speakers, coincidence
from tectum.errors import TectumError, unknown, whole
from tectum.files.atomic import has_content, write_bytes
from tectum.files.kinds import FileKind, kind_of
from tectum.files.rigs import RigSource, load_rig


class Agent:
    """Tectum's agent. Make one with `Agent.newborn` or `Agent.load`, and call `act` at every step.

    Attributes:
        learning: Set it false to stop all learning, calibration included.
        report: What it made of the last step.
        steps_lived: The steps in which it has learned.
    """

    report: Report
    _feedback: Feedback

    def __init__(self, file: AgentFile, plugins: list[type]) -> None:
        self._plugins = plugins
        self._assemble(file)

    def act(self, obs: Observation) -> Floats:
        """Live one step of 40 ms, and give the action: a target for each joint, from -1 to 1."""
        check_observation(obs, self._shapes)
        before, cut, learning = self._feedback, self._lesions, bool(self.learning)
        attended = before.focus.identity if before.focus else None

        candidates = self.retina.see(obs, before.candidates, before.sought)
        hand = self.retina.watch_hands(obs) if learning else None
        heard = cut.voices(self.ears.listen(obs, learning))
        sounds = self.colliculus.hear(heard, cut.sights(candidates))
        candidates, speaker, lesson = self.speakers.attribute(obs, candidates, heard, sounds, learning)
        self.ears.learn(cut.lesson(lesson))

        together = coincidence(candidates, attended)
        moment = Moment(obs, candidates, attended, speaker, together, heard.presence, heard.loudest)
        candidates, appraisal = self.mind.appraise(moment, learning)
        bias = self.attention.bias(obs, cut.feedback(candidates), heard, before.focus)
        focus, unplaced, maps = cut.orientation(self.colliculus.orient(cut.sights(candidates), bias))

        movements: dict[str, Movement] = {}
        angles: Floats = np.zeros(0)
        if robot := self._robot:
            target = identified(candidates, focus.identity if focus else None)
            situation = Situation(
                obs, candidates, focus, unplaced, appraisal, learning, hand, target, bias.hushed_s
            )
            movements = {"head": self.gaze.choose(situation, robot)}
            movements |= self._policy.choose(situation) if cut.spare_policy else {}
            self.gaze.note(movements["head"])
            angles = self.guard.lead(joint_targets(movements, robot), obs["joints"])

        self._feedback = Feedback(candidates, focus, cut.sought(appraisal))
        self.steps_lived += learning
        self.report = report_of(candidates, focus, maps, appraisal, movements, self.face_finder)
        return to_action(angles)

    @classmethod
    def newborn(
        cls, rig: RigSource = None, seed: int = 0, config: ConfigSource = None, plugins: Iterable[Plugin] = ()
    ) -> Self:
        """An agent that has only its instincts. `config` lists the settings that differ from the defaults."""
        seed, rig, config = whole("seed", seed, 0), load_rig(rig), load_config(config)
        classes = plugin_classes(plugins)
        file = AgentFile(
            rig=rig,
            config=config,
            seed=seed,
            plugins=[plugin_name(plugin) for plugin in classes],
            face_detector=birth.face_detector(config.retina.birth),
            maps=birth.innate_maps(config.sc.birth),
            idra=birth.innate_idra(config.idra.birth),
        )
        return cls(file, classes)

    @classmethod
    def load(cls, path: str | Path, rig: RigSource = None, plugins: Iterable[Plugin] = ()) -> Self:
        """Open an agent file. Goals and skills carry to any rig; hearing is calibrated for each."""
        return cls.from_bytes(None, path, rig, plugins)

    @classmethod
    def from_bytes(
        cls, content: bytes | None, source: str | Path, rig: RigSource = None, plugins: Iterable[Plugin] = ()
    ) -> Self:
        """As `load`, from the contents of an agent file. `source` names them in messages."""
        classes, rig = plugin_classes(plugins), None if rig is None else load_rig(rig)
        with opening_agent(source, content) as file:
            return cls(file.on(rig), as_raised(classes, file.plugins, source))

    def to_bytes(self) -> bytes:
        """The contents of its agent file."""
        return agent_bytes(self._file())

    def save(self, path: str | Path) -> None:
        """Write an agent file, in one step. It may replace another agent, but no other kind of file."""
        if has_content(path) and (kind := kind_of(Path(path))) is not FileKind.AGENT:
            raise TectumError(f"cannot write {path}: it holds {kind.words}, not an agent")
        write_bytes(path, self.to_bytes())

    def copy(self, rig: RigSource = None) -> Self:
        """An independent agent that would act exactly as this one, or one like it for another rig."""
        return type(self)(self._file().on(None if rig is None else load_rig(rig)), self._plugins)

    def configure(self, config: AgentConfig) -> None:
        """Live on with other settings. Short-term state is cleared."""
        for name, section in config:
            if getattr(section, "birth", None) != getattr(getattr(self.config, name), "birth", None):
                raise TectumError(f"{name}.birth settings can be changed only for a newborn")
        self._assemble(self._file().model_copy(update={"config": config, "short_term": None}))

    def reset(self) -> None:
        """Clear short-term state, as at the start of an episode. All that was learned stays."""
        for part in (*self._parts().values(), self._policy):
            part.reset()
        self._feedback = Feedback()
        self.report = report_of(
            (), None, self.colliculus.recent, Appraisal(np.zeros(0)), {}, self.face_finder
        )

    def lesion(self, name: str) -> None:
        """Turn off a map, `feedback`, `cm`, `om`, `gpm`, `policy` or an instinct."""
        self._cut(self.lesions | {self._part(name)})

    def restore(self, name: str) -> None:
        """Undo a lesion."""
        self._cut(self.lesions - {self._part(name)})

    @property
    def lesions(self) -> frozenset[str]:
        """The names of the parts that are off."""
        return self._lesions.names

    @property
    def face_finder(self) -> str:
        """The one that it uses: "innate", "yunet" or a plug-in's name."""
        return self.retina.finder.name

    def value_of(self, image_or_sound: Pixels | Floats) -> float:
        """The learned value, 0 to 1, of a picture with one thing in its middle or of a word at 16 kHz."""
        stimulus = np.asarray(image_or_sound)
        if stimulus.ndim < 3 and not (stimulus.ndim == 2 and stimulus.dtype == np.uint8):
            return self.mind.hearing.perceive(as_spectrogram(stimulus, "the sound")).value
        picture = as_pixels(stimulus, "the picture")
        return self.mind.learned.value_of_sight(picture, middle_things(picture, self.retina.finder))

    def things(self) -> list[Thing]:
        """The objects and people that it knows, the most valued first."""
        return self.mind.learned.known_things()

    def categories(self) -> list[Category]:
        """IDRA's categories of sight and sound, module by module, the most valued first."""
        return self.mind.learned.categories()

    def skills(self) -> list[Skill]:
        """The primitives that its policy has found to pay, with the situations in which they do."""
        return skills_of(self.policy, self.mind.learned)

    def _part(self, name: str) -> str:
        if name not in (parts := (*lesions.PARTS, *self.mind.instinct_names)):
            raise unknown("part", name, parts)
        return name

    def _cut(self, names: frozenset[str]) -> None:
        self._lesions = lesions.Lesions(names)
        self.mind.intact = self._lesions.idra(self.mind.instinct_names)

    def _parts(self) -> dict[str, Any]:
        """Those with short-term state, which each keeps in `recent`."""
        return {name: getattr(self, name) for name in ShortTerm.model_fields if name != "feedback"}

    def _assemble(self, file: AgentFile) -> None:
        rig, config = file.rig, file.config
        self.rig, self.config, self._born = rig, config, file
        self.learning, self.steps_lived, self.notes = file.learning, file.steps_lived, file.notes
        self._robot, self._shapes = (
            rig.robot,
            {name: space.shape for name, space in observation_space(rig).items()},
        )
        plugins = [plugin() for plugin in self._plugins]
        self.retina = Retina(rig, config.retina, only(FaceFinder, plugins) or face_finder(file))
        self.ears = Ears(rig, config.hearing, file.hearing)
        self.speakers = Speakers(rig, config.speakers, file.lips)
        self.mind = Mind(config.idra, file.idra, plugins)
        self.attention = Attention(config.attention)
        self.colliculus = Colliculus(config.sc, file.maps)
        self.gaze = Gaze(rig.camera, config.gaze)
        self.policy = LearnedPolicy(rig, config.policy, file.skills or file.seed, plugins)
        self.guard = ArmGuard(rig)
        self._policy: Policy = only(Policy, plugins) or self.policy
        self._policy.memory = copy.deepcopy(file.policy_memory)
        self._cut(frozenset(map(self._part, file.lesions)))
        self.reset()
        if short_term := copy.deepcopy(file.short_term):
            self._feedback = short_term.feedback
            for name, part in self._parts().items():
                part.recent = getattr(short_term, name)

    def _file(self) -> AgentFile:
        """It shares the agent's arrays, so use it at once."""
        recent = {name: part.recent for name, part in self._parts().items()}
        return self._born.model_copy(
            update=dict(
                steps_lived=self.steps_lived,
                learning=bool(self.learning),
                lesions=sorted(self.lesions),
                notes=self.notes,
                hearing=self.ears.stored(),
                lips=self.speakers.lip_model.learned,
                idra=self.mind.learned.stored(),
                skills=self.policy.stored(),
                policy_memory=self._policy.memory,
                short_term=ShortTerm.model_construct(feedback=self._feedback, **recent),
            )
        )
