"""Records to draw."""

from datetime import UTC, datetime

from foredeck.backend.model import blocks
from foredeck.backend.model.proposals import FileDiff, FormField, Proposal, ProposalOption
from foredeck.backend.model.sessions import Failure, Session, TurnSummary
from foredeck.backend.model.views import SessionSnapshot, Transcript
from foredeck.themes.palette import built_in

DARK = built_in("dark")
MOMENT = datetime(2026, 1, 1, tzinfo=UTC)
HOSTILE = "[/tmp/x] [b [@click=x]go[/] \x1b]52;c;aGk=\x07 \u202e 日本語"
HOSTILE_SHOWN = "[/tmp/x] [b [@click=x]go[/] ␛]52;c;aGk=␇ <U+202E> 日本語"

MARKDOWN = """\
## The cause

The token is **compared** before it is *decoded*, so `check()` never matches a Token<T>. \
See [the RFC](https://example.org/rfc).

1. Decode first
2. Compare in constant time
   - with `hmac.compare_digest`

> The old tokens stay valid.

| Test | Before | After |
|---|--:|---|
| test_login | 3 failed | passes |
| test_logout | 0 | passes |

```python
def check(token: str, tries=3) -> bool:
    # Decode before comparing.
    return decode(token) == "stored"
```
"""

PATCH = """\
@@ -39,5 +39,6 @@
 def check(token, stored):
     \"\"\"Whether the token is the stored one.\"\"\"
-    if token == stored:
-        return True
+    if decode(token) == stored:
+        log.info("accepted %s", token.owner)
+        return True
     return False
@@ -98,2 +99,2 @@
 # Seconds.
-TIMEOUT = 30
+TIMEOUT = 45
"""
YES_OR_NO = [
    ProposalOption(id="yes", name="Allow", kind="allow_once"),
    ProposalOption(id="no", name="Reject", kind="reject_once"),
]
FIELDS = [
    FormField(id="name", title="Name", type="string", required=True, description="What the branch is called."),
    FormField(id="retries", title="Retries", type="integer", default=3, minimum=0, maximum=9),
    FormField(id="plan", title="Strategy", type="string", choices={"safe": "Safe", "fast": "Fast"}, default="safe"),
    FormField(
        id="checks", title="Checks", type="array", choices={"lint": "Lint", "unit": "Unit tests"}, default=["unit"]
    ),
    FormField(id="push", title="Push", type="boolean", default=False),
    FormField(id="paths", title="Paths", type="array"),
]


def diff(patch=PATCH, path="src/auth.py", **fields):
    added, removed = (sum(line.startswith(mark) for line in patch.split("\n")) for mark in "+-")
    return FileDiff(path=path, patch=patch, added=added, removed=removed, **fields)


def proposal(**fields):
    usual = {"id": 7, "kind": "permission", "title": "Edit auth.py", "options": YES_OR_NO, "session_label": "fix-login"}
    return Proposal(**{"session_id": "s", "turn": 1, "created_at": MOMENT, **usual, **fields})


def choice(*names, **fields):
    options = [ProposalOption(id=name.lower(), name=name, kind="allow_once") for name in names]
    return proposal(**{"kind": "choice", "title": "Which database?", "options": options, **fields})


def user(text):
    return blocks.UserBlock(id=0, turn=1, text=text)


def message(text, **fields):
    return blocks.MessageBlock(id=0, turn=1, text=text, **fields)


def tool(title, output="", status="completed", **fields):
    return blocks.ToolBlock(
        id=0, turn=1, text=output, call=blocks.ToolCall(id="c", title=title, status=status, **fields)
    )


def asked(**fields):
    return blocks.ProposalBlock(id=0, turn=1, proposal=proposal(**fields))


def notice(text, level="info"):
    return blocks.NoticeBlock(id=0, turn=1, text=text, level=level)


def plan(**statuses):
    entries = [blocks.PlanEntry(content=name.replace("_", " "), status=status) for name, status in statuses.items()]
    return blocks.PlanBlock(id=0, turn=1, entries=entries)


def turn_end(outcome="completed", **fields):
    return blocks.TurnEndBlock(id=0, turn=1, summary=TurnSummary(turn=1, outcome=outcome, **fields))


def crash(message, stderr):
    return turn_end(
        "failed", error=Failure(code="RUNTIME_PROCESS_FAILURE", message=message, details={"stderr": stderr})
    )


def numbered(some_blocks):
    return [block.model_copy(update={"id": index}) for index, block in enumerate(some_blocks)]


def transcript(some_blocks, session_id="s", start=0):
    session = Session(id=session_id, agent="a", runtime="a", workspace="/w", created_at=MOMENT, active_at=MOMENT)
    held = numbered(some_blocks)[start:]
    return Transcript(SessionSnapshot(seq=0, session=session, options=[], commands=[], blocks=held))


def conversation():
    return [
        user("The login test fails after the refactor."),
        message("**Reading the code**\n\n" + "The test builds a token and checks it. " * 12, kind="thought"),
        plan(Find_the_cause="completed", Fix_it="in_progress", Run_the_tests="pending"),
        tool("Read auth.py", "def check(): ...", approved_by="policy"),
        message(MARKDOWN),
        tool("Edit auth.py", diffs=[diff()], approved_by="person"),
        asked(diffs=[diff()], status="approved", decided_by="person", tool_call_id="c"),
        tool("ruff check", "E501 line too long", "failed", command="ruff check", exit_code=1, approved_by="rule"),
        tool(
            "pytest -q", "".join(f"test_{n} \x1b[32mok\x1b[0m\n" for n in range(9)), "in_progress", command="pytest -q"
        ),
        notice("The agent compacted its context."),
        crash("claude exited with code 3: out of tokens", "warning: low on tokens\nout of tokens"),
    ]
