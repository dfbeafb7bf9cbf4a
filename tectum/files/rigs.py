"""Rig files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from tectum.body.rig import DEFAULT_RIG, RIGS, Rig
from tectum.errors import TectumError, unknown
from tectum.files.atomic import write_text
from tectum.files.toml import preset_name, read_toml
from tectum.settings import merged

RigSource = Rig | Mapping[str, Any] | str | Path | None


def load_rig(source: RigSource = None) -> Rig:
    """A built-in rig's name, a TOML file, or such a file's contents."""
    if isinstance(source, Rig):
        return source
    if isinstance(source, Mapping):
        return _rig_from(source, "rig")
    source = DEFAULT_RIG if source is None else source
    name = preset_name("rig", source, RIGS)
    return RIGS[name] if name else _rig_from(read_toml(source), source)


def save_rig(rig: Rig, path: str | Path) -> None:
    write_text(path, tomli_w.dumps(rig.model_dump(exclude_none=True, exclude={"real"})))


def _rig_from(table: Mapping[str, Any], source: object) -> Rig:
    """With `base = "nao-v6"` a table lists only what differs."""
    changes = merged({}, table)
    if "base" not in changes:
        return Rig.checked(changes, source)
    base = str(changes.pop("base"))
    if base.lower() not in RIGS:
        raise TectumError(f"{source}: base: {unknown('rig', base, RIGS)}")
    return RIGS[base.lower()].changed(changes, source)
