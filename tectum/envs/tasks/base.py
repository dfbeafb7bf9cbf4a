"""What every task in the simulated room shares."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.error import ResetNeeded

from tectum.arrays import Bools, Floats, Pixels
from tectum.body.action import to_angles
from tectum.body.base import Body, Info, StepResult
from tectum.body.observation import STEP_S, Observation, steps_in
from tectum.envs.graphics.onlooker import SHAPE, outside_picture
from tectum.envs.robot.bullet import Client
from tectum.envs.scenes import SceneSource, load_scene
from tectum.envs.scenes.assets import SceneAssets
from tectum.envs.scenes.cast import Cast
from tectum.envs.scenes.layout import Layout
from tectum.envs.world import World, true_microphones
from tectum.errors import TectumError, unknown
from tectum.files.rigs import RigSource, load_rig

if TYPE_CHECKING:
    from tectum.envs.graphics.screen import Screen

Score = dict[str, float | str]


def explain_missing(figures: Mapping[str, float], reason: str) -> Score:
    """The figures as a score, with the reason if any of them is NaN."""
    return {**figures, "missing": reason} if any(map(math.isnan, figures.values())) else {**figures}


def mean_or_nan(values: Sequence[float] | Floats | Bools) -> float:
    """NaN, with no warning, where there are no values."""
    return float(np.mean(values)) if len(values) else math.nan


def checked_pairing(pairing: int) -> int:
    """Which of two counterbalanced arrangements a task takes."""
    if pairing not in (0, 1):
        raise TectumError(f"pairing must be 0 or 1, not {pairing!r}")
    return int(pairing)


class RoomTask(Body, ABC):
    """A task is `begin`, `direct`, `judge` and `score`, written in terms of `self.world`.

    An episode lasts `episode_steps`: the scene's duration, unless the task sets it.
    """

    metadata = {"render_modes": ["rgb_array", "human"], "render_fps": round(1 / STEP_S)}  # noqa: RUF012
    default_scene = "standard"
    world: World
    cast: Cast

    def __init__(
        self, scene: SceneSource = None, rig: RigSource = None, render_mode: str | None = None
    ) -> None:
        super().__init__(load_rig(rig).model_copy(update={"real": False}))
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", str(render_mode), self.metadata["render_modes"])
        self.render_mode = render_mode
        self.scene = load_scene(scene, self.default_scene)
        self.episode_steps = steps_in(self.scene.duration_s)
        try:
            self._layout = Layout(self.scene, self.rig)
            true_microphones(self.rig, self.scene.robot)
        except TectumError as error:
            raise TectumError(f"{scene if isinstance(scene, str | PathLike) else 'scene'}: {error}") from None
        self._assets = SceneAssets(self.scene)
        self.files = list(self._assets.files)  # that it reads, which no output may replace
        self._client: Client | None = None
        self._window: Screen | None = None

    def begin(self) -> None:
        """Add what the task needs to a new world. Draw from `self.np_random`."""

    def direct(self) -> None:
        """Change the world before a step. `world.steps` counts the steps already taken."""

    @abstractmethod
    def judge(self) -> tuple[float, Info]:
        """The reward and the ground truth, now. Each key of `info` must keep its type."""

    @abstractmethod
    def score(self, infos: Sequence[Info]) -> Score:
        """An episode's figures, the headline first. If one is NaN, the text under "missing" says why."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Build the room that the seed draws, and call `begin`."""
        super().reset(seed=seed)
        # Streams of their own, so that what a task draws changes neither the room nor its noise.
        sensing, casting = (
            np.random.default_rng(entropy) for entropy in self.np_random.integers(2**63, size=2)
        )
        self._client = self._client or Client()
        self.world = World(self._client, self._layout, self.rig, sensing)
        self.cast = Cast(self.world, self._assets, casting)
        self.begin()
        return self._observe(), self.judge()[1] | self.cast.noted()

    def step(self, action: Floats) -> StepResult:
        """Live for 40 ms. An episode is truncated at its end, and never terminated."""
        if not self._client:
            raise ResetNeeded("call reset before step")
        targets = to_angles(action, self.rig)
        self.cast.prompt()
        self.direct()
        self.world.advance(targets)
        obs = self._observe()
        reward, info = self.judge()
        return obs, reward, False, self.world.steps >= (self.episode_steps or 0), info | self.cast.noted()

    def render(self) -> Any:
        """The room from behind the robot."""
        if self.render_mode is None:
            return None
        if not self._client:
            raise ResetNeeded("call reset before render")
        picture: Pixels = outside_picture(self.world)
        if self.render_mode == "rgb_array":
            return picture
        from tectum.envs.graphics.screen import Screen  # late: it starts pygame

        self._window = self._window or Screen(SHAPE)
        return self._window.show(picture)

    def close(self) -> None:
        """Release the simulator and any window."""
        for resource in (self._client, self._window):
            if resource:
                resource.close()
        self._client = self._window = None

    def _choose_phase(self, phase: str, known: Collection[str]) -> None:
        """Learning is off in the one called "test"."""
        self.phase = str(phase).lower()
        if self.phase not in known:
            raise unknown("phase", str(phase), known)
        self.is_test = self.phase == "test"
        self.learning = not self.is_test

    def _need_arms(self) -> None:
        if self.rig.joints is None:
            raise TectumError(f"{type(self).__name__} needs a rig with joints, such as nao-v6")

    def _observe(self) -> Observation:
        sight, hearing = self.world.sense()
        if self.render_mode == "human":
            self.render()
        return Observation(
            image=sight.data,
            audio=hearing.data,
            joints=self.world.robot.angles.astype(np.float32),
            touch=self._felt(self.world.felt),
            age=np.array([sight.age_s, hearing.age_s], np.float32),
            pose=np.array([sight.pose, hearing.pose], np.float32),
            fresh=np.array([sight.fresh, hearing.fresh], np.int8),
        )
