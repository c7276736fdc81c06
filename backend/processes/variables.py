"""Which environment variables go where. The launcher imports this."""

from collections.abc import Mapping

TERMINAL_MARK = "FOREDECK_TERMINAL"
"""Set for every process in a person's terminal, to find it by after a crash. Anyone can set it: it grants nothing."""

_BASIC = {"HOME", "USER", "LOGNAME", "SHELL", "PATH", "LANG", "TZ", "TMPDIR", "LD_LIBRARY_PATH"}
_DESKTOP = {"DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK"}
_CONTEXT = ("FOREDECK_", "ACP_", "VAULT_PATH", "PG")


def basic(env: Mapping[str, str]) -> dict[str, str]:
    """What says who the user is and where their desktop is, and nothing of one project or shell."""
    return {name: value for name, value in env.items() if name in _BASIC | _DESKTOP or name.startswith(("LC_", "XDG_"))}


def for_agents_call(asked: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    """What a call is served with. An agent that chose PATH, HOME or GIT_SSH would choose what Foredeck runs for it."""
    kept = {name for name in asked if name.startswith(_CONTEXT) or name.endswith(("_KEY", "_TOKEN")) or name == "TZ"}
    return basic(own) | {name: asked[name] for name in kept}
