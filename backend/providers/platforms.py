"""The kinds of provider, and the addresses at which each speaks."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from ..model.providers import Platform, Protocol


class Usual(NamedTuple):
    protocol: Protocol
    base_url: str | None


PLATFORMS: dict[Platform, Usual] = {
    "openai": Usual("openai", "https://api.openai.com/v1"),
    "anthropic": Usual("anthropic", "https://api.anthropic.com"),
    "gemini": Usual("gemini", "https://generativelanguage.googleapis.com"),
    "ollama": Usual("openai", "http://127.0.0.1:11434/v1"),
    "custom": Usual("openai", None),
}


def clean_url(typed: str) -> str:
    """One spelling for each base URL. The ValueError never repeats it, since a key may have been put in it."""
    try:
        parts = urlsplit(typed.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        parts, valid = urlsplit(""), False
    if not valid or re.search(r"[\x00-\x20\x7f\\]", typed.strip()):
        raise ValueError("It must be an http:// or https:// address")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("It cannot hold a user, a password or a query; a key goes in api_key")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def api_urls(protocol: Protocol, base_url: str) -> list[str]:
    """Where the API may be, the likeliest first, as the protocol's own SDK takes it: only OpenAI's has the version."""
    if protocol != "openai":
        return [re.sub(r"(?<!/)/v1(beta)?$", "", base_url)]
    path = urlsplit(base_url).path
    if re.search(r"/v\d", path):
        return [base_url]
    return [base_url, f"{base_url}/v1"] if path else [f"{base_url}/v1", base_url]


def clean_key(typed: str) -> str:
    if typed == "-":
        raise ValueError("There is no stdin here; give the key itself")
    if not re.fullmatch(r"[\x21-\x7e]{1,8192}", key := typed.strip()):
        raise ValueError("It must be one word of ASCII, of at most 8,192 characters")
    return key
