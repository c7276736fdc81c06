"""`python make_screenshots.py FOLDER`. The app and the daemon are real; the agents are scripts."""

import asyncio
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(TESTS))

from person import at_dashboard  # noqa: E402

from foredeck.backend.commands.cron import CreateJob  # noqa: E402
from foredeck.backend.commands.front_ends import PrepareDemo  # noqa: E402
from foredeck.backend.commands.proposals import ApproveProposal, ListProposals  # noqa: E402
from foredeck.backend.commands.providers import CreateProvider  # noqa: E402
from foredeck.backend.commands.servers import CreateServer, ProbeServer  # noqa: E402
from foredeck.backend.commands.sessions import CreateSession, ShowSession  # noqa: E402
from foredeck.backend.commands.settings import SetSetting  # noqa: E402
from foredeck.backend.commands.turns import PromptSession  # noqa: E402
from foredeck.backend.model.base import now  # noqa: E402
from support.at_agents import fill_agents  # noqa: E402
from support.at_board import fill_board  # noqa: E402
from support.deck import Deck, eventually  # noqa: E402

TABLE = (
    "The API has three routes:\n\n| Route | Does | Needs |\n|---|---|---|\n| `GET /orders` | Lists orders | a login |\n"
    "| `POST /orders` | Places one | a cart |\n| `DELETE /orders/{id}` | Cancels one | its owner |\n\n"
    "Each gets an example:\n\n```python\norder = client.post('/orders', json={'cart': 17})\nassert order.ok\n```\n"
)
RUNNING = 'update {"sessionUpdate": "tool_call", "toolCallId": "t", "title": "pytest -q", "status": "in_progress"}'
OTHERS = {
    "api-docs": ("shop", "Document the orders API.", f"cost 0.62 ; say {TABLE} ; {RUNNING} ; gate never"),
    "flaky-test": ("shop", "Why is the cart test flaky?", "cost 1.22 ; say It depends on the clock."),
    "changelog": ("site", "Start a changelog.", "edit CHANGELOG.md # Changelog"),
    "dark-mode": ("site", "Add a dark mode.", "think Which colours? ; gate never"),
}
SCRIPTED = """import runpy
puppet = runpy.run_path({puppet!r})
play = puppet["Session"].prompt
puppet["Session"].prompt = lambda self, blocks: play(self, [{{"text": {scripts!r}[blocks[0]["text"]]}}])
puppet["Agent"]().serve()
"""


async def start_sessions(deck, backend):
    scripts = {prompt: steps for _, prompt, steps in OTHERS.values()}
    (agent := deck.root / "scripted.py").write_text(
        SCRIPTED.format(puppet=str(TESTS / "support/puppet.py"), scripts=scripts)
    )
    demo = await backend.call(PrepareDemo())
    (deck.root / "site").mkdir()
    os.rename(demo.workspace, deck.root / "shop")
    wanted = {name: (shlex.join([sys.executable, str(agent)]), *other[:2]) for name, other in OTHERS.items()}
    for name, (agent, folder, prompt) in {"fix-login": (demo.agent, "shop", demo.prompt), **wanted}.items():
        await backend.call(CreateSession(agent=agent, workspace=str(deck.root / folder), name=name))
        await backend.call(PromptSession(session=name, text=prompt, no_wait=True))


async def review(me, backend):
    """The demo's turn is let through, and a line of its fix gets a comment."""

    async def is_over():
        for proposal in (await backend.call(ListProposals(session="fix-login"))).items:
            await backend.call(ApproveProposal(id=proposal.id))
        return (await backend.call(ShowSession(session="fix-login", limit=0))).session.state == "idle"

    await eventually(is_over)
    await me.press("f4")
    await me.see("hunk 1")
    await me.press("enter", "j", "c")
    await me.pick("Comment on", "Compare in constant time, with hmac.compare_digest.")


async def show_board(me, deck, backend):
    ids = [(await backend.call(ShowSession(session=name, limit=0))).session.id for name in ("api-docs", "changelog")]
    await fill_board(deck.caller, deck.folders, now(), *ids)
    await me.press("f12")
    await me.see("Pending 4")
    await me.press("right")


async def show_health(me, backend):
    jobs = {"tests": ("0 9 * * 1-5", "flaky-test"), "docs": ("every 6h", "api-docs")}
    for name, (schedule, session) in jobs.items():
        await backend.call(CreateJob(name=name, schedule=schedule, message="Run the tests.", session=session))
    await backend.call(CreateProvider(name="ollama", models=["qwen3"]))
    await backend.call(CreateServer(name="issues", command=["issues-mcp", "stdio"]))
    await backend.call(ProbeServer(server_id="issues"))
    await me.press("alt+h")


async def shoot(deck, folder):
    async def save(name, *awaited):
        for pattern in awaited:
            await me.see(pattern)
        await me.settle()
        assert deck.root.name not in me.text(), me.text()
        # Rich's SVG asks a content network for its font, which a README's reader should not be made to call.
        svg = re.sub(r"(?s)\s*@font-face \{.*?\}", "", me.window.export_screenshot(simplify=True))
        (folder / f"{name}.svg").write_text(svg, encoding="utf-8")

    async with deck.connect() as backend:
        await start_sessions(deck, backend)
        async with at_dashboard(deck, size=(132, 38), session="api-docs") as me:
            await me.see("(?s)Inbox 2.*pytest -q")
            await me.press("ctrl+l", "/")
            await me.type("fix-login\r")
            await me.press("escape", "escape")
            await save("dashboard", "ctrl.g to answer", "Sessions 5")
            await me.press("ctrl+p")
            await me.dialog("Commands")
            await me.type("session")
            await save("palette", "session create")
            await me.press("escape", "f3")
            await me.press(*["ctrl+g"] * ("decode" not in me.text()))
            await save("inbox", "decode")
            await backend.call(SetSetting(key="theme", value="light"))
            await me.pilot.resize_terminal(170, 42)
            await me.press("f2", "f7")
            await save("side-by-side", "Each gets an example")
            await backend.call(SetSetting(key="theme", value="dark"))
            await me.pilot.resize_terminal(132, 26)
            await review(me, backend)
            await save("changes", "1 comment to send")
            await me.pilot.resize_terminal(150, 38)
            await show_board(me, deck, backend)
            await save("board", "6 new tests pass")
            await me.pilot.resize_terminal(132, 34)
            await fill_agents(deck, backend)
            await me.press("alt+a")
            await save("agents", "Drift on claude", "Instructions  i edits")
            await me.pilot.resize_terminal(132, 26)
            await show_health(me, backend)
            await save("health", "MCP server issues")


def main(folder):
    folder.mkdir(exist_ok=True)
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as root:
        deck = Deck(Path(root).resolve())
        try:
            asyncio.run(shoot(deck, folder))
        finally:
            deck.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
