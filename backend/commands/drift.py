"""Commands about a named agent's boundaries: opening one, and what has changed in it."""

from typing import Annotated

from ..model.agents import DriftPolicy
from ..model.base import Page
from ..model.boundaries import Drift, Resolved, RunPreview, RunResult
from .base import Argument, Command, DownloadFlag, Flag, Paging, Spec, TrustFlag, WorkspaceFlag
from .sessions import SeenFlag, Starting

GROUPS = {"drift": "See and settle hand edits to an agent's boundaries."}

NamedAgent = Annotated[str, Argument("The agent.", "named_agent")]
OneRuntime = Annotated[str | None, Flag("Only its boundary for this runtime.", "runtime")]


class _Launching(Starting):
    name: Annotated[str | None, Argument("An agent or a runtime. By default the one in use.", "agent")] = None
    args: Annotated[list[str], Argument("After `--`: arguments for the runtime.")] = []
    workspace: WorkspaceFlag = None
    trust: TrustFlag = False
    yes: DownloadFlag = False


class Launch(Command[RunResult | RunPreview], _Launching):
    """Open a runtime's own interface as an agent.

    It runs on this terminal, in the agent's boundary, and its exit code becomes this command's. The runtime asks you
    itself: Foredeck's rules, transcript and checkpoints do not apply.
    """

    spec = Spec(
        "launch",
        ("launch reviewer", "launch reviewer --runtime codex --preview", "launch reviewer -- --continue"),
        writes=True,
        runs="terminal",
    )


class RunInterface(Command[RunResult | RunPreview], _Launching):
    """Do what `launch` does, in the caller's process, so that no key is ever in a result."""

    spec = Spec("drift open", ("drift open reviewer",), writes=True, runs="caller", hidden=True)


class ListDrift(Command[Page[Drift]], Paging):
    """List the boundaries that were changed outside Foredeck."""

    spec = Spec("drift list", ("drift list",), agents=True)


class ShowDrift(Command[Page[Drift]], Paging):
    """Show what was changed in an agent's boundaries."""

    spec = Spec("drift show", ("drift show reviewer", "drift show reviewer --runtime codex --json"), agents=True)
    name: NamedAgent
    runtime: OneRuntime = None


class ResolveDrift(Command[Resolved]):
    """Keep, discard or merge what was changed in a boundary.

    `keep` leaves it, and no start asks again until it or the agent changes. `discard` writes the agent's version, after
    a backup. `merge` carries the change into the agent, and so to its other runtimes; a conflict changes nothing.
    """

    spec = Spec(
        "drift resolve", ("drift resolve reviewer merge", "drift resolve reviewer discard --runtime codex"), writes=True
    )
    name: NamedAgent
    policy: Annotated[DriftPolicy, Argument("keep, discard or merge.")]
    runtime: Annotated[str | None, Flag("Which boundary, if several have drifted.", "runtime")] = None
    field: Annotated[list[str], Flag("Only this, such as instructions or skills.NAME. Repeat it for more.")] = []
    seen: SeenFlag = None
