"""Every action of the dashboard as a whole. Its keys, the palette, help and `keys.toml` all come from this table."""

from typing import NamedTuple

from textual.binding import Binding, BindingType

UNBOUND = "unbound"
"""Starts the name of a key that no terminal sends. An action needs a binding before a keymap can give it a key."""


class Action(NamedTuple):
    title: str
    keys: str = ""
    list_keys: str = ""
    """Keys that work in the session list only."""


ACTIONS = {
    "next_waiting": Action("Go to what waits next", "ctrl+g"),
    "new_session": Action("New session", "ctrl+n", "n"),
    "palette": Action("Find any command", "ctrl+p"),
    "help": Action("Help", "f1"),
    "sessions_tab": Action("Show the sessions", "f2"),
    "inbox_tab": Action("Show the inbox", "f3"),
    "changes_tab": Action("Review the session's changes", "f4"),
    "files_tab": Action("Show the files", "f5"),
    "terminals_tab": Action("Show the terminals", "f6"),
    "board_tab": Action("Show the task board", "f12"),
    "agents_tab": Action("Show the agents and runtimes", "alt+a"),
    "health_tab": Action("Show health, MCP and schedules", "alt+h"),
    "next_tab": Action("Show the next tab", "ctrl+t"),
    "session_list": Action("Go to the session list", "ctrl+l"),
    "filter": Action("Filter the sessions", "", "slash"),
    "next_session": Action("Next session", "alt+down,ctrl+down"),
    "previous_session": Action("Previous session", "alt+up,ctrl+up"),
    "split": Action("Split or join the view", "f7", "s"),
    "other_side": Action("Go to the other side", "f8"),
    "zoom": Action("Fill the screen with this pane", "f9"),
    "find": Action("Find in the session", "ctrl+f"),
    "search": Action("Search all sessions", "f10", "S"),
    "editor": Action("Write the prompt in $EDITOR", "ctrl+o"),
    "interrupt": Action("Cancel the turn, or clear", "ctrl+c"),
    "remedy": Action("Restart, log in or raise the cap", "ctrl+r"),
    "back": Action("Back out", "escape"),
    "model": Action("Choose the model", "", "m"),
    "mode": Action("Choose the mode", "", "M"),
    "options": Action("Set the agent's options", "", "o"),
    "policy": Action("Set approval and spending cap", "", "a"),
    "rename": Action("Rename the session", "", "r"),
    "fork": Action("Fork the session", "", "f"),
    "import": Action("Import a past session", "", "i"),
    "hand_off": Action("Hand the session to another agent", "", "h"),
    "export": Action("Export the transcript", "", "e"),
    "merge": Action("Merge the session's worktree", "", "g"),
    "stop": Action("Stop the session", "", "x"),
    "delete": Action("Delete the session", "", "d,delete"),
    "settings": Action("Settings"),
    "theme": Action("Choose the theme"),
}


def frame_bindings() -> list[BindingType]:
    return [
        Binding(action.keys or f"{UNBOUND}_{id}", f"do({id!r})", action.title, show=False, id=id)
        for id, action in ACTIONS.items()
    ]


def list_bindings() -> list[BindingType]:
    return [
        Binding(action.list_keys, f"screen.do({id!r})", action.title, show=False, id=f"sessions.{id}")
        for id, action in ACTIONS.items()
        if action.list_keys
    ]
