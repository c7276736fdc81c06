"""Keeps secrets out of free text: events, errors and logs. Fields that are secret by type use `model.secrets`.

What is known holds for the whole process, since a secret of one session can turn up in the output of another.
The launcher imports this.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

MASK = "*"
"""Stands for each character, so that lengths and offsets stay true."""

_SHORTEST = 8
_WORDS = "key|token|secret|pass|password|passwd|passphrase|credential|auth|authorization|cookie|pat"
_SECRET_NAME = rf"(?i)(?:api|[-_.]|^)(?:{_WORDS})s?(?:[-_.]|$)"
_TOKEN = r"(?=.*\d)(?=.*[A-Za-z])[\w+=-]{20,}"
_LONG_WORD = r"[^\s.-]\S{11,}"
_SETTING_WORDS = (
    "model|region|zone|tz|lang|host|hostname|domain|endpoint|url|path|dir|file|name|user|username|email|id|project|org|"
    "owner|repo|team|workspace|bucket|db|database|schema|profile|env|mode|level|type|format|version|options|accept|agent"
)
_SETTING = rf"(?i)(?:[-_.]|^|^pg)(?:{_SETTING_WORDS})s?(?:[-_.]|$)"
"""Such a value turns up in ordinary text, which masking it would spoil."""
_REFERENCE = r"^[/~$]|\$\{|://"
"""A path, a variable or an address: where a secret is, and not the secret."""
_URL_PASSWORD = r"://[^/:@\s]*:([^/@\s]+)@"

_known: dict[str, None] = {}


def remember(secrets: Iterable[str | None]) -> None:
    """From now on these are masked wherever they turn up. One that is short or a plain word would mask too much."""
    global _known
    fresh = [s for s in secrets if s and s not in _known and len(s) >= _SHORTEST and not (s.isalpha() and len(s) < 16)]
    if fresh:  # A new dictionary, since other threads may be reading the old one.
        _known = _known | dict.fromkeys(fresh)


def knows_secrets() -> bool:
    return bool(_known)


def secrets_in(named: Mapping[str, str], *, by_look: bool = False) -> list[str]:
    """The secrets among variables or headers. `by_look` is for a place that is meant for secrets, whatever the name."""
    found: list[str] = []
    for name, value in named.items():
        last = value.rpartition(" ")[2]  # After `Bearer`.
        is_named = re.search(_SECRET_NAME, name) and not re.search(_REFERENCE, value)
        found += [value, last] if is_named else [last] if by_look and re.fullmatch(_TOKEN, last) else []
        found += re.findall(_URL_PASSWORD, value)
    return found


def secrets_stored_in(named: Mapping[str, str]) -> list[str]:
    """Where every value is shown redacted, a long word is a secret unless it is named as a setting."""
    long = {name: value for name, value in named.items() if re.fullmatch(_LONG_WORD, value)}
    unnamed = [value for name, value in long.items() if not (re.search(_SETTING, name) or re.search(_REFERENCE, value))]
    return [*secrets_in(named, by_look=True), *unnamed]


def scrub(text: str, before: str | None = None) -> str:
    """For a piece of a stream, `before` is the text so far, and a secret that has only begun is masked too."""
    whole = (before or "") + text
    spans = [span for secret in _known if secret[:_SHORTEST] in whole for span in _spans(whole, secret, before)]
    if not spans:
        return text
    letters = list(whole)
    for start, end in spans:
        letters[start:end] = MASK * (end - start)
    return "".join(letters[len(before or "") :])


def _spans(text: str, secret: str, before: str | None) -> Iterable[tuple[int, int]]:
    start = -1
    while (start := text.find(secret[:_SHORTEST], start + 1)) >= 0:
        found = text[start : start + len(secret)]
        if found == secret or (before is not None and secret.startswith(found)):
            yield start, start + len(found)


def stream_tail(text: str) -> str:
    """As much of a stream's end as the next `scrub` needs."""
    return text[-max(map(len, _known)) :] if _known else ""


def scrub_data(data: Any) -> Any:
    """Each text in JSON-like data."""
    match data:
        case str():
            return scrub(data)
        case dict():
            return {key: scrub_data(value) for key, value in data.items()}  # pyright: ignore[reportUnknownVariableType]
        case list():
            return [scrub_data(item) for item in data]  # pyright: ignore[reportUnknownVariableType]
        case _:
            return data
