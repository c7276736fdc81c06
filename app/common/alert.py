from collections.abc import Mapping

from ...backend.model.safe_text import one_line


def alert_sequence(how: str, message: str, env: Mapping[str, str]) -> str:
    """What makes a terminal ring its bell or post a notification, by the `notify` setting."""
    # Our name comes first: a message that starts with a number is a command to some terminals.
    notification = f"\x1b]9;Foredeck · {one_line(message)}\x1b\\"
    if "TMUX" in env:
        notification = "\x1bPtmux;" + notification.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return "\a" * (how in ("bell", "both")) + notification * (how in ("desktop", "both"))
