"""Commands about a person's terminals. None is open to agents: a screen can hold a secret, and a shell is a person."""

from typing import Annotated

from pydantic import Field

from ..model.base import Model, Page
from ..model.terminals import LARGEST, Input, Screen, Terminal
from .base import Argument, Command, Done, Flag, Paging, Spec

GROUPS = {"terminal": "Run shells and programs that outlive their window."}

TerminalArgument = Annotated[str, Argument("A terminal's id or name.", "terminal")]
Rows = Annotated[int, Flag("Its height."), Field(ge=1, le=LARGEST[0])]
Cols = Annotated[int, Flag("Its width."), Field(ge=2, le=LARGEST[1])]


class CreateTerminal(Command[Terminal]):
    """Start a shell or a program in a new terminal.

    It runs in the daemon, so it outlives every window, and it is listed with its exit status until it is closed.
    """

    spec = Spec(
        "terminal create",
        ("terminal create", "terminal create --name web -- npm run dev", "terminal create 'make && make test'"),
        writes=True,
    )
    command: Annotated[
        list[Annotated[str, Field(pattern=r"^[^\x00]*$")]],
        Argument("A program and its arguments, or one line for your shell. By default your shell."),
    ] = []
    name: Annotated[
        str | None,
        Flag("A name to call it by.", value="a word that starts with a letter"),
        Field(pattern=r"^[^\W\d_][\w.-]{0,39}$"),
    ] = None
    rows: Rows = 24
    cols: Cols = 80
    workspace: Annotated[
        str | None, Flag("The folder to start in. By default the current one.", "path", from_context=True)
    ] = None
    session: Annotated[str | None, Flag("Start in this session's workspace.", "session")] = None


class ListTerminals(Command[Page[Terminal]], Paging):
    """List the terminals, running or ended."""

    spec = Spec("terminal list", ("terminal list",), urgent=True)


class AttachTerminal(Command[Done]):
    """Show a terminal here and type into it, until ctrl+] detaches.

    In the REPL it is /attach.
    """

    spec = Spec("terminal attach", ("terminal attach web", "terminal attach"), writes=True, runs="terminal")
    terminal: Annotated[
        str | None, Argument("A terminal's id or name. By default the newest that runs, else a new shell.", "terminal")
    ] = None


class TypeInTerminal(Command[Terminal]):
    """Type into a terminal: the text, then any keys, then Enter if asked."""

    spec = Spec(
        "terminal input",
        ("terminal input 1 --enter -- ls -l", "terminal input web --key ctrl+c"),
        writes=True,
        urgent=True,
    )
    terminal: TerminalArgument
    text: Annotated[str, Argument("What to type.", words=True)] = ""
    key: Annotated[list[str], Flag("A key such as escape, up or ctrl+c. Repeat it for more.")] = []
    enter: Annotated[bool, Flag("Press Enter at the end.")] = False
    paste: Annotated[bool, Flag("Send the text as a paste.")] = False


class ResizeTerminal(Command[Terminal]):
    """Change a terminal's size. A window that shows it does so too."""

    spec = Spec("terminal resize", ("terminal resize 1 --rows 40 --cols 120",), writes=True, urgent=True)
    terminal: TerminalArgument
    rows: Rows
    cols: Cols


class TerminalOutput(Model):
    terminal: Terminal
    text: str = Field(description="Empty if it has been streamed.")


class ReadTerminal(Command[TerminalOutput]):
    """Print a terminal's scrollback and screen as plain text."""

    spec = Spec(
        "terminal output", ("terminal output 1 --lines 20", "terminal output web --follow"), streams=True, urgent=True
    )
    terminal: TerminalArgument
    follow: Annotated[bool, Flag("Go on printing each finished line, until the program ends.")] = False
    lines: Annotated[int | None, Flag("Only the last so many lines of what is there."), Field(ge=1)] = None


class CloseTerminal(Command[Terminal]):
    """End what runs in a terminal, and forget it."""

    spec = Spec("terminal close", ("terminal close web",), writes=True, urgent=True)
    terminal: TerminalArgument


class WatchTerminals(Command[Done]):
    """Stream the list of terminals and the screen of one, whole at first and then as they change."""

    spec = Spec("terminal watch", ("terminal watch 1 --stream",), streams=True, urgent=True, hidden=True)
    terminal: Annotated[str | None, Argument("The one whose screen to send.", "terminal")] = None


class ReadScreen(Command[Screen]):
    """Read rows of a terminal with their styles."""

    spec = Spec("terminal screen", ("terminal screen 1 --top 0 --json",), urgent=True, hidden=True)
    terminal: TerminalArgument
    top: Annotated[int, Flag("The first row, from the top of the scrollback."), Field(ge=0)] = 0
    rows: Annotated[int | None, Flag("How many. By default all the rest."), Field(ge=1)] = None


class SendInput(Command[Terminal]):
    """Pass on what a person does with the keyboard and the mouse. A key that no terminal has is left out."""

    spec = Spec("terminal send", ("terminal send 1",), writes=True, urgent=True, hidden=True)
    terminal: TerminalArgument
    inputs: list[Input] = []
