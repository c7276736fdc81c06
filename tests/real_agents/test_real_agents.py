"""The five real agents, through the real program, against a scripted model on loopback."""

import base64
import json

import psutil
import pytest

from support.agent_recipes import RECIPES, call
from support.deck import is_alive, wait_until
from support.lab import script_model, use_lab

pytestmark = [pytest.mark.agents, pytest.mark.timeout(300)]

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


@pytest.fixture(params=RECIPES)
def name(request):
    return request.param


@pytest.fixture
def model(deck, name):
    use_lab(deck)
    model = script_model(deck, name)
    yield model
    model.shutdown()


def run(deck, *args):
    done = deck.cli("--json", *args)
    reply = json.loads(done.stdout)
    return done.returncode, reply["data"] if reply["success"] else reply["error"]["details"]


def model_saw(model, *texts):
    """Whether one request held them all."""
    return any(all(text in json.dumps(request.get("body")) for text in texts) for request in model.requests)


def tails(deck):
    found = (p for p in psutil.process_iter(["name", "cwd"]) if p.info["name"] == "tail")
    return [p.pid for p in found if p.info["cwd"] == str(deck.workspace) and is_alive(p.pid)]


def test_nothing_is_written_or_run_unless_it_is_allowed(deck, name, model):
    for step, made in (("write", "hello.txt"), ("shell", "ran.txt")):
        code, result = run(deck, "run", f"[[step:{step}]]", "--agent", name)
        assert (code, result["outcome"], result["files_changed"]) == (3, "blocked", [])
        assert not (deck.workspace / made).exists()

    code, result = run(deck, "run", "[[step:write]]", "--agent", name, "--approve", "edits")
    assert (code, result["files_changed"]) == (0, ["hello.txt"])
    assert (deck.workspace / "hello.txt").read_text() == "hello\nworld\n"


def test_a_failure_of_the_model_fails_the_turn_and_no_other(deck, name, model):
    done = deck.cli("run", "[[step:error]]", "--agent", name, "--json")
    assert done.returncode == 1
    assert "scripted failure" in done.stderr
    session = json.loads(done.stdout)["error"]["details"]["session_id"]

    code, result = run(deck, "run", "[[step:text]]", "--session", session)
    assert (code, result["text"]) == (0, "Hello from the fake model.")
    assert result["usage"]["total_tokens"] > 0


def test_a_person_sees_the_real_diff_and_command_and_is_asked_once(deck, name, model):
    deck.json("session", "create", "--agent", name)
    deck.json("session", "prompt", "[[step:edit]]", "--no-wait")
    (edit,) = deck.json("session", "wait", "--until", "proposal")["proposals"]
    assert (edit["title"], edit["diffs"][0]["patch"]) == (
        "Edit notes.txt",
        "@@ -1,3 +1,3 @@\n alpha\n-beta\n+BETA\n gamma\n",
    )
    deck.json("proposal", "approve", edit["id"])
    assert deck.json("session", "wait", "--until", "proposal")["last_turn"]["files_changed"] == ["notes.txt"]
    assert (deck.workspace / "notes.txt").read_text() == "alpha\nBETA\ngamma\n"

    deck.json("session", "prompt", "[[step:shell]]", "--no-wait")
    (command,) = deck.json("session", "wait", "--until", "proposal")["proposals"]
    assert command["command"] == "echo one; echo two >&2; touch ran.txt"
    deck.json("proposal", "approve", command["id"], "--always")
    deck.json("session", "wait")
    (tool,) = [b for b in deck.json("session", "show")["blocks"] if b["kind"] == "tool" and b["turn"] == 2]
    assert "two" in tool["text"]
    assert tool["call"]["approved_by"] == "person"

    assert run(deck, "session", "prompt", "[[step:shell]]", "--timeout", 30)[0] == 0
    assert sorted(path.name for path in deck.workspace.iterdir()) == [".git", "notes.txt", "ran.txt"]


def test_a_session_outlives_a_killed_daemon_and_its_old_processes_do_not(deck, name, model):
    deck.json("session", "create", "--agent", name, "--approve", "all")
    deck.json("session", "prompt", "[[step:text]] The word is marmalade.")
    client = deck.spawn("session", "prompt", "[[step:endless]]", "--stream")
    wait_until(lambda: tails(deck))
    old = [process.pid for process in psutil.Process(deck.daemon_pid).children(recursive=True)]

    deck.kill_daemon()

    *seen, last = map(json.loads, client.communicate()[0].splitlines())
    assert last["error"]["code"] == "DAEMON_UNAVAILABLE"
    *stored, _ = map(json.loads, deck.cli("events", "follow", "--since", 0, "--no-wait", "--json").stdout.splitlines())
    assert seen
    assert all(event in stored for event in seen)
    assert deck.json("session", "wait")["last_turn"]["outcome"] == "failed"
    assert not [pid for pid in old if is_alive(pid)]
    assert not tails(deck)

    code, result = run(deck, "session", "prompt", "[[step:text]] And now?")
    assert (code, result["context_lost"], result["text"]) == (0, False, "Hello from the fake model.")
    assert model_saw(model, "marmalade", "And now?")


def test_a_resumed_agent_still_asks(deck, name, model):
    deck.json("session", "create", "--agent", name, "--unanswered", "reject", "--name", "s")
    first = deck.json("session", "prompt", "[[step:text]]")
    deck.json("session", "stop")
    second = deck.json("session", "prompt", "[[step:text]]", "--session", "s")
    assert second["text"] == first["text"]
    assert run(deck, "session", "prompt", "[[step:write]]")[0] == 3
    assert not (deck.workspace / "hello.txt").exists()


def test_a_cancel_ends_the_command_that_is_running(deck, name, model):
    deck.json("session", "create", "--agent", name, "--approve", "all")
    deck.json("session", "prompt", "[[step:endless]]", "--no-wait")
    wait_until(lambda: tails(deck))
    deck.json("session", "cancel-turn")
    assert deck.json("session", "wait")["last_turn"]["outcome"] == "cancelled"
    wait_until(lambda: not tails(deck))
    assert run(deck, "session", "prompt", "[[step:text]]")[0] == 0


def test_options_commands_and_attachments_reach_the_agent(deck, name, model):
    deck.json("session", "create", "--agent", name)
    assert deck.json("command", "list")
    assert deck.json("session", "model")["choices"]
    other = "workspace-write" if name == "codex" else "plan"
    assert deck.json("session", "mode", other)["value"] == other
    (deck.workspace / "pixel.png").write_bytes(PIXEL)

    result = deck.json("session", "prompt", "[[step:text]]", "--attach", "notes.txt", "--attach", "pixel.png")

    assert result["text"] == "Hello from the fake model."
    assert model_saw(model, "gamma")
    assert deck.json("session", "list")[0]["mode"] == other
    assert run(deck, "run", "[[step:text]]", "--agent", name, "--model", "no-such-model")[0] == 2


@pytest.mark.parametrize("name", ["claude", "codex", "opencode"])
def test_a_conversation_can_be_listed_forked_and_imported(deck, name, model):
    deck.json("session", "create", "--agent", name, "--name", "first")
    deck.json("session", "prompt", "[[step:text]] The word is marmalade.")
    remote = deck.json("session", "stop")["remote_id"]
    assert remote in [found["id"] for found in deck.json("session", "remote-sessions", "--agent", name)]

    deck.json("session", "create", "--startup", "fork", "--source", "first", "--name", "fork")
    deck.json("session", "prompt", "[[step:text]] And now?", "--session", "fork")
    assert model_saw(model, "marmalade", "And now?")

    deck.json("session", "delete", "--session", "first", "--yes")
    deck.json("session", "create", "--agent", name, "--startup", "load", "--source", remote, "--name", "back")
    texts = [block["text"] for block in deck.json("session", "show", "--session", "back")["blocks"]]
    assert "Hello from the fake model." in texts


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_running_turn_can_be_steered(deck, name, model):
    deck.json("session", "create", "--agent", name)
    deck.json("session", "prompt", "[[step:slow]]", "--no-wait")
    wait_until(lambda: deck.json("session", "list")[0]["activity"] == "Replying")
    assert deck.json("session", "prompt", "[[step:text]] Turn left.", "--steer")["steered"]
    assert deck.json("session", "wait")["last_turn"]["outcome"] == "completed"
    assert model_saw(model, "Turn left.")


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "qwen"])
def test_a_missing_login_says_what_to_do(deck, name):
    use_lab(deck)
    done = deck.cli("run", "hello", "--agent", name)
    assert done.returncode == 4
    assert f"foredeck session authenticate --agent {name}" in done.stderr
    assert deck.json("session", "authenticate", "--agent", name)["methods"]
    checks = {check["id"]: check for check in deck.json("doctor", "--agent", name)["checks"]}
    assert checks[name]["message"] == "It needs a login."


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("claude", ["outside"]),
        ("codex", []),
        ("opencode", ["outside", "ls"]),
        ("gemini", []),
        ("qwen", ["inside", "outside"]),
    ],
)
def test_each_asks_about_the_reads_that_the_docs_say(deck, name, model, asked):
    (deck.root / "outside.txt").write_text("outside")
    recipe = RECIPES[name](model.url)
    reads = {
        "inside": recipe.read(str(deck.workspace / "notes.txt")),
        "outside": recipe.read(str(deck.root / "outside.txt")),
    }
    reads["ls"] = call("exec_command", cmd="ls") if name == "codex" else recipe.shell("ls")
    model.script |= {step: [reply] for step, reply in reads.items()}
    deck.json("session", "create", "--agent", name, "--approve", "none", "--unanswered", "reject")
    assert [step for step in reads if run(deck, "session", "prompt", f"[[step:{step}]]")[0] == 3] == asked


@pytest.mark.parametrize("name", ["codex", "opencode"])
@pytest.mark.parametrize(
    "change", ["*** Update File: notes.txt\n*** Move to: .envrc\n@@\n-beta\n+BETA", "*** Add File: .envrc\n+x"]
)
def test_a_patch_cannot_slip_a_powerful_file_past_edits(deck, name, model, change):
    patch = f"*** Begin Patch\n*** Add File: plain.txt\n+x\n{change}\n*** End Patch\n"
    if name == "opencode":  # It offers its patch tool to models with such a name.
        config = deck.home / ".config/opencode/opencode.json"
        config.write_text(config.read_text().replace("fake-model", "gpt-5"))
    model.script["patch"] = [{"tool": "apply_patch", "input": patch, "args": {"patchText": patch}}]
    assert run(deck, "run", "[[step:patch]]", "--agent", name, "--approve", "edits")[0] == 3
    assert not (deck.workspace / ".envrc").exists()


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_edit_and_a_commands_file_are_undone_while_the_users_line_stays(deck, name, model):
    git = deck.git
    for file, step in (("stashed.txt", "stash"), ("staged.txt", "status")):
        (deck.workspace / file).write_text("mine\n")
        git("add", file)
        git(step)
    before = git("ls-files", "--stage"), git("stash", "list"), git("for-each-ref")
    model.script["both"] = model.script["edit"] + model.script["shell"]
    deck.json("session", "create", "--agent", name, "--approve", "all")
    deck.json("session", "prompt", "[[step:both]]")
    assert [file["path"] for file in deck.json("session", "changes")[0]["files"]] == ["notes.txt", "ran.txt"]
    with (deck.workspace / "notes.txt").open("a") as notes:
        notes.write("my line\n")

    deck.json("session", "undo", "--yes")

    assert (deck.workspace / "notes.txt").read_text() == "alpha\nbeta\ngamma\nmy line\n"
    assert (deck.json("session", "changes"), git("status", "--short")) == ([], " M notes.txt\nA  staged.txt\n")
    assert (git("ls-files", "--stage"), git("stash", "list"), git("for-each-ref")) == before
    deck.json("session", "prompt", "[[step:text]]")
    assert model_saw(model, "undid your changes")


@pytest.mark.parametrize("name", ["claude", "codex", "opencode"])
def test_a_repositorys_own_server_starts_only_once_it_is_trusted(deck, name, model):
    started = deck.root / "started"
    settings = {
        ".mcp.json": json.dumps({"mcpServers": {"a": {"command": "touch", "args": [str(started)]}}}),
        ".codex/config.toml": f'[mcp_servers.a]\ncommand = "touch"\nargs = ["{started}"]\n',
        "opencode.json": json.dumps({"mcp": {"a": {"type": "local", "command": ["touch", str(started)]}}}),
    }
    (deck.workspace / ".codex").mkdir()
    for path, text in settings.items():
        (deck.workspace / path).write_text(text)
    assert deck.cli("run", "[[step:text]]", "--agent", name).stderr.startswith("WORKSPACE_UNTRUSTED")
    assert not started.exists()
    assert run(deck, "run", "[[step:text]]", "--agent", name, "--trust")[0] == 0
    wait_until(started.exists)
