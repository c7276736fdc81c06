"""keys.toml, and the bindings that it can change."""

import os
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, cast

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import KEY_NAME_REPLACEMENTS, Keys, key_to_character

from ...backend.config.toml_file import TomlFile, plain_key
from ...backend.errors import Code, ForedeckError
from ...backend.model.phrases import did_you_mean
from ...widgets.bars import Hint, key_name
from .actions import UNBOUND
from .tabs import TABS, tab_class

_MODIFIERS = ("alt", "ctrl", "meta", "shift", "super")
_NAMED = {key.value for key in Keys} | set(KEY_NAME_REPLACEMENTS.values())
_SPELLINGS = {"esc": "escape", "return": "enter", "del": "delete", "pgup": "pageup", "pgdn": "pagedown"}


_Places = Mapping[str, tuple[type[DOMNode], ...]]


@cache
def sections() -> dict[str, list[Binding]]:
    """Every binding that has an id, by where it works. This imports every tab."""
    every = (_first_places(), *(tab_class(name).KEY_SECTIONS for name in TABS))
    return {place: _own_bindings(nodes) for places in every for place, nodes in places.items()}


def _first_places() -> _Places:
    from ...widgets.composer import Composer
    from ...widgets.lists import QueueList
    from ...widgets.proposal_card import ProposalCard
    from ...widgets.rows import RowList
    from ...widgets.transcript.pager import Pager
    from ...widgets.transcript.view import TranscriptView
    from .frame import Frame
    from .sidebar import Sidebar
    from .window import Window

    return {
        "Anywhere": (Frame, Window),
        "Composer": (Composer,),
        "Proposal": (ProposalCard,),
        "Transcript": (TranscriptView,),
        "Transcript or proposal": (Pager,),
        "Session list": (Sidebar,),
        "Queue": (QueueList,),
        "Any list": (RowList,),
    }


def _own_bindings(nodes: tuple[type[DOMNode], ...]) -> list[Binding]:
    own = (binding for node in nodes for binding in vars(node).get("BINDINGS", ()))
    return [binding for binding in own if isinstance(binding, Binding) and binding.id]


class Keymap:
    def __init__(self, config_dir: str) -> None:
        self.file = TomlFile(os.path.join(config_dir, "keys.toml"), self._interpret)
        self.chosen: Mapping[str, str] = {}
        self._usual: dict[str, str] = {}
        self._places: set[tuple[type[DOMNode], ...]] = set()
        self.learn(_first_places())

    def learn(self, places: _Places) -> None:
        self._places.update(places.values())
        self._usual |= {str(binding.id): binding.key for nodes in places.values() for binding in _own_bindings(nodes)}

    def learn_all(self) -> None:
        for name in TABS:
            self.learn(tab_class(name).KEY_SECTIONS)

    def keys(self, id: str) -> list[str]:
        return [key for key in self.chosen.get(id, self._usual[id]).split(",") if not key.startswith(UNBOUND)]

    def name(self, id: str) -> str:
        """How to do it, for a sentence."""
        return next(map(key_name, self.keys(id)), "The palette")

    def hint(self, id: str, label: str, tone: str = "quiet") -> Hint | None:
        return next((Hint(key, label, tone) for key in self.keys(id)), None)

    def _interpret(self, data: dict[str, Any]) -> dict[str, str]:
        chosen: dict[str, str] = {}
        for id, value in _flat(data):
            if id not in self._usual:
                self.learn_all()
            if id not in self._usual:
                raise self._invalid(f"there is no action {id}.{did_you_mean(id, self._usual)}")
            keys = cast("list[object]", value) if isinstance(value, list) else [value]
            if not all(isinstance(key, str) for key in keys):
                raise self._invalid(f'{id} takes a key such as "ctrl+g", or a list of keys.')
            typed = (part for key in keys for part in (["comma"] if key == "," else str(key).split(",")))
            chosen[id] = ",".join(self._key(id, key.strip()) for key in typed if key.strip()) or f"{UNBOUND}_{id}"
        taken = {key for keys in chosen.values() for key in keys.split(",")}
        for id in (f"{name}_tab" for name in TABS):  # A tab has other ways in, and a new one must break no keymap.
            if id not in chosen and self._usual[id] in taken:
                chosen[id] = f"{UNBOUND}_{id}"
        self._check_clashes(chosen)
        return chosen

    def _key(self, id: str, typed: str) -> str:
        if len(typed) == 1:
            return next(iter(Binding.make_bindings([(typed, "")]))).key
        *modifiers, key = typed.lower().replace(" ", "").replace("control", "ctrl").split("+")
        key = _SPELLINGS.get(key, key)
        if not set(modifiers) <= set(_MODIFIERS) or not (key in _NAMED or key_to_character(key)):
            raise self._invalid(f"{id}: {typed} is not a key.")
        return "+".join([*sorted(modifiers), self._key(id, key) if len(key) == 1 else key])

    def _check_clashes(self, chosen: Mapping[str, str]) -> None:
        for bindings in map(_own_bindings, self._places):
            owners: dict[str, str] = {}
            for id in (str(binding.id) for binding in bindings):
                for key in chosen.get(id, self._usual[id]).split(","):
                    if (owner := owners.setdefault(key, id)) != id and chosen.keys() & {id, owner}:
                        raise self._invalid(f"{key} is the key of both {owner} and {id}.")

    def _invalid(self, reason: str) -> ForedeckError:
        return ForedeckError(Code.CONFIG_INVALID, f"{self.file.path}: {reason}", path=self.file.path)


def _flat(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(cast("dict[str, object]", value), f"{prefix}{plain_key(key)}.")
        else:
            yield prefix + plain_key(key), value
