"""The looks and responses that a scene gives its talkers."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from tectum.arrays import Floats
from tectum.envs.graphics.rigid import Exhibit
from tectum.envs.people.conversation import Conversation
from tectum.envs.people.glances import Glances, Target
from tectum.envs.people.person import Person
from tectum.envs.people.responder import Responder, Showing
from tectum.envs.scenes.assets import SceneAssets
from tectum.envs.scenes.format import Talker
from tectum.envs.scenes.responses import ROBOT, SPEAKER
from tectum.envs.world import World


class Behaviour:
    """`marks` says, in words, what people began in the last step."""

    def __init__(
        self,
        world: World,
        assets: SceneAssets,
        objects: Mapping[str, Exhibit],
        voices: Sequence[str],
        conversation: Conversation,
        rng: np.random.Generator,
    ) -> None:
        self._world, self._showing = world, Showing()
        self.marks: tuple[str, ...] = ()
        self._glances: list[tuple[str, Glances]] = []
        self._chatting: list[Glances] = []
        self._responders: list[tuple[str, Responder]] = []
        listed = list(zip(world.scene.talkers, world.people, voices, strict=False))
        named: dict[str, Person | Exhibit] = {
            talker.name: person for talker, person, _ in listed if talker.name
        }
        named |= objects

        def place_of(name: str, onlooker: Person) -> Floats | None:
            target = conversation.speaker if name == SPEAKER else named.get(name)
            return None if target is None or target is onlooker else target.position

        for index, (talker, person, voice) in enumerate(listed):
            name = talker.name or f"talker {index}"
            glancing, *responding = rng.spawn(1)[0].spawn(1 + len(talker.responses))
            if set(talker.looks_at) != {ROBOT}:
                targets: dict[str, Target] = {
                    each: partial(place_of, each, person) for each in talker.looks_at
                }
                self._glances.append((name, Glances(person, targets, talker.look_s, glancing)))
            for response, own in zip(talker.responses, responding, strict=True):
                takes = assets.takes(response.word, voice)
                self._responders.append(
                    (name, Responder(response, person, world, objects, takes, self._showing, own))
                )
        if world.scene.crowd.facing == "each other" and len(world.people) > 1:
            for person in world.people[len(listed) :]:
                partners: dict[str, Target] = {
                    f"talker {number}": partial(_partner, person, other, conversation)
                    for number, other in enumerate(world.people)
                    if other is not person
                }
                self._chatting.append(Glances(person, partners, Talker().look_s, rng.spawn(1)[0]))
        self.is_active = bool(self._glances or self._responders)

    def prompt(self) -> None:
        """Call before each step."""
        time_s = self._world.time_s
        looks = [
            f"{name} looks at {target}" for name, each in self._glances if (target := each.prompt(time_s))
        ]
        self.marks = (
            *looks,
            *(f"{name} {deed}" for name, each in self._responders for deed in each.prompt()),
        )
        self._showing.prompt(time_s)
        for each in self._chatting:
            each.prompt(time_s)


def _partner(person: Person, other: Person, conversation: Conversation) -> Floats:
    """A listener looks at the speaker, who looks at each of the others in turn."""
    speaker = conversation.speaker
    return (other if speaker is None or speaker is person else speaker).position
