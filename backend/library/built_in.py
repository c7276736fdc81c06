"""The skills that come with Foredeck. Every named agent has them, and no library holds them."""

import os
from collections.abc import Mapping
from functools import cache

from ..model.library import FORMATS, CapabilityDetail
from .skills import read_skill


@cache
def built_in_skills() -> Mapping[str, CapabilityDetail]:
    """By name."""
    root = os.path.join(os.path.dirname(__file__), "builtin")
    return {name: _record(name, root) for name in sorted(os.listdir(root)) if os.path.isdir(os.path.join(root, name))}


def built_in_skill(reference: str) -> CapabilityDetail | None:
    """By id or by name."""
    return built_in_skills().get(reference.removeprefix("built-in/"))


def _record(name: str, root: str) -> CapabilityDetail:
    skill = read_skill(folder := os.path.join(root, name))
    return CapabilityDetail(
        id=f"built-in/{name}",
        kind="skill",
        name=name,
        description=skill.about.get("description", ""),
        source="built_in",
        checksum=skill.checksum,
        format=FORMATS["skill"],
        path=folder,
        files=sorted(skill.files),
    )
