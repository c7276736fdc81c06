"""A backend that is frozen at one busy moment, so that a snapshot has the same ages, ids and paths every time."""

import asyncio
from datetime import UTC, datetime, timedelta

from foredeck.backend.adapter.base import Backend
from foredeck.backend.commands.accounts import Login, LoginMethod, RemoteSession
from foredeck.backend.commands.completion import Candidate
from foredeck.backend.commands.proposals import ProposalDetail
from foredeck.backend.commands.runtimes import RuntimeCheck
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model import blocks
from foredeck.backend.model.base import Page
from foredeck.backend.model.changes import ChangedFile, TurnChanges
from foredeck.backend.model.files import Entry, FileText
from foredeck.backend.model.proposals import FileDiff, FormField, Proposal, ProposalOption
from foredeck.backend.model.search import Found, Hit
from foredeck.backend.model.sessions import AgentCommand, Choice, Option, QueuedPrompt, Quota, Session, Worktree
from foredeck.backend.model.views import SessionSnapshot, StateSnapshot

NOW = datetime(2026, 1, 5, 12, tzinfo=UTC)
PATCH = (
    "@@ -40,2 +40,2 @@\n def check(token, stored):\n-    return token == stored\n+    return decode(token) == stored\n"
)
DIFF = FileDiff(path="auth.py", patch=PATCH, added=1, removed=1)


def session(name, runtime, state, activity, seconds, workspace="/src/shop", **fields):
    at = NOW - timedelta(seconds=seconds)
    about = {"state": state, "activity": activity, "created_at": at, "active_at": at, "running": True}
    return Session(id=name, name=name, agent=runtime, runtime=runtime, workspace=workspace, **about, **fields)


def proposal(id, label, title, **fields):
    yes_no = [ProposalOption(id=kind, name=kind, kind=f"{kind}_once") for kind in ("allow", "reject")]
    about = {"kind": "permission", "options": yes_no, "created_at": NOW - timedelta(seconds=12)} | fields
    return Proposal(id=id, session_id=label, session_label=label, turn=1, title=title, **about)


TREE = Worktree(folder="/data/trees/1", branch="foredeck/flaky-test-3fa2c1", origin="/src/shop", base="main")
SESSIONS = [
    session(
        "fix-login",
        "claude",
        "needs_you",
        "Edit auth.py",
        12,
        model="sonnet",
        mode="default",
        cost=0.62,
        context_used=41,
        context_size=100,
        quotas=[Quota(label="of 5 hours", used_percent=18)],
    ),
    session("release", "gemini", "needs_you", "Which version?", 40, "/src/site"),
    session("migrate", "opencode", "crashed", "exit 1", 3700),
    session("upgrade", "qwen", "needs_login", "", 7300, "/src/site"),
    session(
        "api-docs",
        "codex",
        "working",
        "pytest -q",
        3,
        can_steer=True,
        approve="edits",
        queue=[QueuedPrompt(id=2, text="Then update the changelog."), QueuedPrompt(id=3, text="コミットしてください")],
    ),
    session("flaky-test", "claude", "idle", "3 files changed", 540, TREE.folder, unread=True, worktree=TREE),
    session("dark-mode", "codex", "stalled", "npm run build", 200, "/src/site"),
]
BUMP = FormField(id="bump", title="Bump", type="string", required=True, choices={"minor": "1.5.0", "major": "2.0.0"})
PROPOSALS = [
    proposal(7, "fix-login", "Edit auth.py", tool_kind="edit", paths=["auth.py"], diffs=[DIFF]),
    proposal(8, "release", "Which version?", kind="form", options=[], fields=[BUMP]),
]
STEPS = {"Find the cause": "completed", "Fix it": "in_progress", "Run the tests": "pending"}
TRANSCRIPTS = {
    "fix-login": [
        blocks.UserBlock(id=0, turn=1, text="The login test fails after the refactor."),
        blocks.PlanBlock(id=1, turn=1, entries=[blocks.PlanEntry(content=c, status=s) for c, s in STEPS.items()]),
        blocks.ToolBlock(id=2, turn=1, call=blocks.ToolCall(id="1", title="Read auth.py", status="completed")),
        blocks.MessageBlock(id=3, turn=1, text="`check_login` compares the token **before it is decoded**."),
        blocks.ToolBlock(id=4, turn=1, call=blocks.ToolCall(id="2", title="Edit auth.py", diffs=[DIFF])),
        blocks.ProposalBlock(id=5, turn=1, proposal=PROPOSALS[0]),
    ],
    "api-docs": [
        blocks.UserBlock(id=0, turn=1, text="Document the orders API."),
        blocks.MessageBlock(id=1, turn=1, text="| Route | Does |\n|---|---|\n| `GET /orders` | Lists orders |"),
        blocks.ToolBlock(id=2, turn=1, call=blocks.ToolCall(id="1", title="pytest -q", status="in_progress")),
    ],
    "migrate": [blocks.NoticeBlock(id=0, turn=1, level="error", text="opencode exited with 1.")],
}
IMPORTS = "@@ -1,2 +1,3 @@\n import hmac\n+from base64 import b64decode as decode\n \n"
UNUSED = "@@ -80,2 +81,1 @@\n LIMIT = 3\n-DEBUG = True\n"
CHANGES = [
    TurnChanges(
        id=1,
        prompt="Add a logo",
        files=[
            ChangedFile(
                path="static/logo.png", patch="", added=0, removed=0, status="added", note="binary", named=False
            )
        ],
        not_covered=["demo.mp4"],
    ),
    TurnChanges(
        id=2,
        prompt="The login test fails after the refactor.",
        files=[
            ChangedFile(
                path="auth.py", patch=IMPORTS + PATCH + UNUSED, added=2, removed=2, status="modified", undone_hunks=[3]
            ),
            ChangedFile(
                path="src/shop/settings/base.py",
                patch=UNUSED,
                added=0,
                removed=1,
                status="modified",
                shared_with="api-docs",
            ),
        ],
    ),
]
MODELS = [Choice(id="sonnet", name="Sonnet", description="For most work"), Choice(id="opus", name="Opus")]
OPTIONS = [
    Option(id="model", name="Model", category="model", value="sonnet", choices=MODELS),
    Option(id="fast", name="Fast mode", description="Quicker, at a higher price", value=False),
]


FOLDERS = {".": ["docs", "src", "README.md"], "docs": [], "src": ["src/auth.py", "src/[b]ログイン.py"]}
SOURCE = '''def check_login(token, stored):
    """Compare once decoded."""
    return decode(token) == stored  # A token lasts for an hour, and is then renewed.
'''
HITS = [
    Hit(
        id=id,
        session_id="1",
        session_label=label,
        block=0,
        turn=id,
        kind=kind,
        at=NOW,
        before=before,
        match="token",
        after=after,
    )
    for id, label, kind, before, after in (
        (
            3,
            "fix-login",
            "message",
            "The ",
            " is compared before it is decoded, so that every login fails after the refactor.",
        ),
        (2, "[b]release", "tool", "grep -rn ", " src/認証"),
    )
]


def page(*items):
    return Page(items=list(items), total=len(items))


class Scene(Backend):
    def __init__(self, folders, caller, *, first_run=False, lost=False):
        super().__init__(folders, caller)
        self.sessions, self.proposals = ([], []) if first_run else (SESSIONS, PROPOSALS)
        self.first_run, self.lost = first_run, lost
        self._opened = asyncio.Event()

    def is_reachable(self):
        return not self.lost

    async def _at_store(self, command, on_events):
        match command.spec.path:
            case "state show":
                spent = {} if self.first_run else {"USD": 1.84}
                return StateSnapshot(seq=1, sessions=self.sessions, proposals=self.proposals, spent_today=spent)
            case "events follow" if self.lost:
                await self._opened.wait()
                raise ForedeckError(Code.DAEMON_UNAVAILABLE, "The daemon is not running.", stopped=True)
            case "events follow" | "session mark-read":
                return await asyncio.Future()
            case "session show":
                [shown] = [each for each in self.sessions if each.id == command.session]
                if command.limit:
                    self._opened.set()
                own = [AgentCommand(id="compact", description="Shorten the context")]
                said = TRANSCRIPTS.get(shown.id, [])
                return SessionSnapshot(seq=1, session=shown, options=OPTIONS, commands=own, blocks=said)
            case "session changes":
                return page(*CHANGES * (command.session == "fix-login"))
            case "runtime list":
                return page(*(self._runtime(name) for name in ("claude", "codex")))
            case "session config-option":
                return page(*OPTIONS)
            case "session remote-sessions":
                return page(RemoteSession(id="1", title="Speed up the cart", updated_at="2026-01-02T09:30:00Z"))
            case "session authenticate":
                return Login(runtime="qwen", status="choose", methods=[LoginMethod(id="web", name="In a browser")])
            case "proposal show":
                return ProposalDetail(
                    **dict(PROPOSALS[0]), editable="content", original="def check_login():\n    ...\n"
                )
            case "workspace browse":
                names = FOLDERS[command.path]
                return page(*(Entry(id=name, kind="folder" if name in FOLDERS else "file") for name in names))
            case "code read":
                return FileText(id=command.path, size=len(SOURCE), text=SOURCE)
            case "session search":
                return Found(items=HITS)
            case "complete":
                return page(Candidate(id="auth.py"), Candidate(id="tests/test_auth.py"))
            case "session delete":
                raise ForedeckError(Code.MISSING_INPUT, "", field="yes", hint="Delete fix-login and its transcript?")
            case path:
                raise ForedeckError(
                    Code.AGENT_UNSUPPORTED, f"This scene has no `{path}`.", suggested_command="foredeck doctor"
                )

    def _runtime(self, name):
        about = {"title": name.title(), "source": "npx", "install_command": f"npm install -g {name}-acp"}
        return RuntimeCheck(id=name, runtime=name, available=not self.first_run, **about)
