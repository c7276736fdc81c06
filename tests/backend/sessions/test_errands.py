"""`fs/*` and `terminal/*`, under the policy."""

import json
import os

import pytest

from foredeck.backend.commands.proposals import AddRule, ApproveProposal, EditProposal, RejectProposal
from foredeck.backend.commands.turns import CancelTurn
from support.deck import eventually, is_alive
from support.driver import Driver, failure, said


@pytest.fixture
async def trusted(backend):
    return await Driver.start(backend, approve="all")


async def terminal(session, **params):
    return said((await session.prompt("terminal " + json.dumps(params))).text, "terminal")


async def test_a_read_gives_the_lines_asked_for_as_they_are(deck, session):
    (deck.workspace / "a.txt").write_bytes(b"one\r\ntwo\x0c2\r\nthree")
    asked = {"path": str(deck.workspace / "a.txt"), "line": 2, "limit": 1}
    assert said((await session.prompt(f"ask fs/read_text_file {json.dumps(asked)}")).text, "reply") == {
        "content": "two\x0c2\r\n"
    }
    assert said((await session.prompt("read missing")).text, "read")["code"] == -32002


async def test_what_is_not_text_is_refused_rather_than_damaged_or_waited_on(deck, session):
    (deck.workspace / "latin.txt").write_bytes(b"caf\xe9")
    os.mkfifo(deck.workspace / "pipe")
    assert "not UTF-8" in said((await session.prompt("read latin.txt")).text, "read")["message"]
    assert "not a readable file" in said((await session.prompt("read pipe")).text, "read")["message"]


@pytest.mark.parametrize("path", ["../home/secret", "link/secret", "file-link"])
async def test_paths_outside_the_workspace_are_refused(deck, trusted, path):
    (secret := deck.home / "secret").write_text("mine")
    (deck.workspace / "link").symlink_to(deck.home)
    (deck.workspace / "file-link").symlink_to(secret)
    text = (await trusted.prompt(f"read {path} ; write {path} theirs")).text
    assert all("outside the workspace" in said(text, step)["message"] for step in ("read", "write"))
    assert secret.read_text() == "mine"


async def test_a_path_outside_is_written_once_a_person_approves_it(deck, backend):
    session = await Driver.start(backend, approve="edits")
    turn = session.begin("edit ../home/file new ; write ../home/file again")
    proposal = await session.proposal()
    assert proposal.paths == [str(deck.home / "file")]
    await backend.call(ApproveProposal(id=proposal.id))
    assert "outside the workspace" in said((await turn).text, "write")["message"]
    assert (deck.home / "file").read_text() == "new\n"


async def test_a_write_with_no_approval_before_it_meets_the_policy(deck, backend, session):
    (script := deck.workspace / "run.sh").write_text("old\n")
    script.chmod(0o750)
    turn = session.begin("write run.sh no ; write run.sh yes")
    first = await session.proposal()
    assert first.diffs[0].patch == "@@ -1,1 +1,1 @@\n-old\n+no\n"
    await backend.call(RejectProposal(id=first.id, reason="Not that"))
    await backend.call(ApproveProposal(id=(await session.proposal()).id))
    result = await turn
    assert "Not allowed. Not that" in result.text
    assert (script.read_text(), script.stat().st_mode & 0o777, result.files_changed) == ("yes\n", 0o750, ["run.sh"])


@pytest.mark.parametrize("step", ["edit a.txt new", "shell touch a.txt"])
async def test_one_action_never_asks_twice(deck, backend, session, step):
    turn = session.begin(step)
    await backend.call(ApproveProposal(id=(await session.proposal()).id))
    await turn
    assert (deck.workspace / "a.txt").exists()
    assert len(await session.proposals("all")) == 1


@pytest.mark.parametrize(
    ("params", "shown"),
    [
        ({"command": "rm", "args": ["-r", "x"]}, "rm -r x"),
        ({"command": "ls", "env": [{"name": "LD_PRELOAD", "value": "x.so"}]}, "LD_PRELOAD=x.so ls"),
        ({"command": "ls", "env": [{"name": "API_KEY", "value": "hunter2"}]}, "API_KEY=*** ls"),
        ({"command": "ls", "cwd": "/"}, "ls"),
    ],
)
async def test_an_approval_covers_only_the_command_that_was_shown(backend, session, params, shown):
    await session.call(AddRule, effect="allow", command="ls")
    asked = {
        "toolCall": {"toolCallId": "a", "title": "ls", "kind": "execute"},
        "options": [{"optionId": "y", "kind": "allow_once"}],
    }
    await session.prompt(
        f"ask session/request_permission {json.dumps(asked)} ; terminal {json.dumps(params)}", no_wait=True
    )
    assert (await session.proposal()).command == shown


async def test_the_persons_version_is_used_where_foredeck_does_the_work(deck, backend, session):
    turn = session.begin('write a.txt theirs ; terminal {"command": "echo theirs"}')
    assert (await backend.call(EditProposal(id=(await session.proposal()).id, content="mine"))).delivery == "applied"
    assert (
        await backend.call(EditProposal(id=(await session.proposal()).id, command="echo mine"))
    ).delivery == "applied"
    assert said((await turn).text, "terminal")["output"] == "mine\n"
    assert (deck.workspace / "a.txt").read_text() == "mine"

    await session.prompt("next")

    told = [block["text"] for block in deck.received("session/prompt")[-1]["prompt"][1:]]
    assert "a.txt" in told[0]
    assert "`echo mine`" in told[1]


async def test_a_shell_line_a_path_with_a_space_and_a_missing_program(deck, trusted):
    (program := deck.workspace / "my tool").write_text("#!/bin/sh\necho direct; exit 4\n")
    program.chmod(0o755)
    assert (await terminal(trusted, command="echo a && echo b >&2"))["output"] == "a\nb\n"
    assert await terminal(trusted, command=str(program)) == {
        "output": "direct\n",
        "truncated": False,
        "exitStatus": {"exitCode": 4},
    }
    assert "No such file" in (await terminal(trusted, command="no-such-program"))["message"]


async def test_output_is_cut_from_the_front_at_a_whole_character(trusted):
    reply = await terminal(trusted, command="printf 日本語", outputByteLimit=7)
    assert (reply["output"], reply["truncated"]) == ("本語", True)


async def test_no_pager_or_editor_waits(trusted):
    git = "git -c user.name=a -c user.email=a@example.com"
    commit = f"{git} commit --allow-empty"
    line = f"git init -q && {commit} -qm one && git --paginate log --format=%s && {commit}"
    reply = await terminal(trusted, command=line)
    assert reply["output"].startswith("one\n")
    assert reply["exitStatus"] == {"exitCode": 1}


async def test_output_shows_live_and_a_cancel_ends_the_command(trusted):
    turn = trusted.begin("shell echo $$; sleep 999")

    async def output():
        return "".join(block.text for block in await trusted.blocks("tool"))

    pid = int(await eventually(output))
    await trusted.call(CancelTurn)
    await failure(turn)
    await eventually(lambda: not is_alive(pid))
