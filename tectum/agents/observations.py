"""Checking an observation: compiled loops trust their inputs, and one NaN would spoil all learning."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from tectum.errors import TectumError


def check_observation(obs: Mapping[str, Any], shapes: Mapping[str, tuple[int, ...] | None]) -> None:
    for name, shape in shapes.items():
        if np.shape(obs.get(name, 0)) != shape:
            raise TectumError(
                f"obs['{name}'] has shape {np.shape(obs.get(name, 0))}, but the rig gives {shape}:"
                " make or load the agent with the body's rig"
            )
        if name != "image" and not math.isfinite(np.vdot(obs[name], obs[name])):
            raise TectumError(f"obs['{name}'] holds NaN or infinity")
    if obs["image"].dtype != np.uint8:
        raise TectumError(f"obs['image'] must be uint8, not {obs['image'].dtype}")
