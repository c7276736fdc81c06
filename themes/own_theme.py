"""A theme in a file of the user's: a built-in one, with some colours changed."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict
from pydantic_core import PydanticCustomError

from ..backend.config.toml_file import TomlFile, lower_case, plain_key
from ..backend.errors import ForedeckError
from ..backend.model.base import Model
from .palette import COLOURS, Palette, built_in

_NAMED = re.compile("default|(bright_)?(black|red|green|yellow|blue|magenta|cyan|white)")
_HEX = re.compile("#?([0-9a-f]{6}|[0-9a-f]{3})")


def _colour(typed: str) -> str:
    colour = plain_key(typed.strip()).replace(" ", "_")
    if match := _HEX.fullmatch(colour):
        return "#" + (match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1]))
    if _NAMED.fullmatch(colour):
        return colour
    raise PydanticCustomError("colour", 'give "#rrggbb", a terminal colour such as "bright_blue", or "default"')


def _colour_name(name: str) -> str:
    if name not in COLOURS:
        raise PydanticCustomError("name", "there is no such colour. Choose from: {all}", {"all": ", ".join(COLOURS)})
    return name


class _Theme(Model):
    model_config = ConfigDict(extra="forbid")

    extends: Literal["dark", "light", "terminal"] | None = None
    dark: bool | None = None
    colors: dict[Annotated[str, AfterValidator(_colour_name)], Annotated[str, AfterValidator(_colour)]] = {}


def read_theme(name: str, path: str) -> Palette:
    def interpret(data: dict[str, Any]) -> Palette:
        tables = {key: lower_case(value) for key, value in lower_case(data, "extends").items()}
        theme = _Theme.model_validate({key.replace("colours", "colors"): value for key, value in tables.items()})
        base = built_in(theme.extends or ("light" if theme.dark is False else "dark"))
        return replace(base, name=name, dark=base.dark if theme.dark is None else theme.dark, **theme.colors)

    try:
        return TomlFile(path, interpret).read()
    except OSError as error:
        raise ForedeckError.of(error) from None
