"""Real agents on the board: its MCP tools, and tasks from a sentence to a merged commit."""

import pytest

from support.agent_recipes import RECIPES, call
from support.deck import wait_until
from support.lab import script_model, use_lab

pytestmark = [pytest.mark.agents, pytest.mark.timeout(300)]

TOOLS = {
    "claude": lambda tool, **args: call(f"mcp__foredeck__{tool}", **args),
    "codex": lambda tool, **args: call(tool, **args) | {"namespace": "mcp__foredeck"},
    "opencode": lambda tool, **args: call(f"foredeck_{tool}", **args),
}


@pytest.fixture
def model_of(deck):
    use_lab(deck)
    models = []
    yield lambda name: models.append(script_model(deck, name)) or models[-1]
    for model in models:
        model.shutdown()


def reaches(deck, id, column):
    def there():
        task = deck.json("task", "show", id)
        assert task["in_column"] not in ("failed", "done") or task["in_column"] == column, task["last_error"]
        assert deck.json("proposal", "list") == []
        return task["in_column"] == column and task

    return wait_until(there, f"task {id} in {column}")


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr("support.deck.PATIENCE", 120)


@pytest.mark.parametrize("name", TOOLS)
def test_a_lead_creates_a_task_and_sends_a_message_through_the_tools_without_asking(deck, model_of, name):
    tool = TOOLS[name]
    model_of(name).script["plan"] = [
        tool("task_list"),
        tool("task_create", description="Write the greeting", role="coder", priority="high"),
        tool("team_send", text="The plan is on the board."),
    ]
    deck.json("team", "create", "web", "--member", f"lead={name}")
    reaches(deck, deck.json("team", "start", "web", "Greet the world. [[step:plan]]")["goal"], "done")

    [task] = deck.json("task", "list", "--status", "pending")
    assert (task["description"], task["role"], task["priority"]) == ("Write the greeting", "coder", "high")
    assert [(m["sender"], m["text"]) for m in deck.json("team", "messages")] == [
        ("web-lead", "The plan is on the board.")
    ]


def test_three_tasks_one_after_another_go_through_two_agents_to_merged_commits(deck, model_of):
    claude, codex = model_of("claude"), model_of("codex")
    by_claude, by_codex = RECIPES["claude"](""), RECIPES["codex"]("")
    claude.script["first"] = [by_claude.write("first.txt", "one\n")]
    claude.script["again"] = [by_claude.write("more.txt", "more\n")]
    codex.script["second"] = [by_codex.write("second.txt", "two\n")]
    codex.script["third"] = [by_codex.edit("first.txt", "one", "one and three")]

    first = deck.json(
        "task", "create", "The first task\n[[step:first]]", "--role", "writer", "--check", "test -s first.txt"
    )["id"]
    second = deck.json("task", "create", "The second task\n[[step:second]]", "--role", "editor")["id"]
    third = deck.json("task", "create", "The third task\n[[step:third]]", "--role", "editor", "--after", first)["id"]
    deck.json("team", "create", "web", "--member", "writer=claude", "--member", "editor=codex", "--approve", "edits")
    deck.json("team", "start", "web")

    reaches(deck, first, "review")
    deck.json("task", "revise", first, "--comment", "first.txt:1:Say more. [[step:again]]")
    for id in (second, first, third):
        reaches(deck, id, "review")
        deck.json("task", "merge", id)
    files = {name: deck.git("show", f"main:{name}.txt") for name in ("first", "more", "second")}
    assert files == {"first": "one and three\n", "more": "more\n", "second": "two\n"}
    assert (deck.git("status", "--porcelain"), deck.git("branch", "--format=%(refname:short)")) == ("", "main\n")
