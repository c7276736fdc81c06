"""Failures of sessions, proposals, files and the daemon."""

import sqlite3
from contextlib import closing
from pathlib import Path

from foredeck.backend.commands.sessions import ListSessions
from foredeck.backend.errors import Code
from foredeck.backend.handlers.call import at_store
from support.deck import puppet
from support.scenes import case, simple


def turn(steps, *traits):
    return "run", steps, "--agent", puppet(*traits)


def install(deck, program, *traits):
    (deck.bin / program).write_text(f"#!/bin/sh\nexec {puppet(*traits)}\n")
    (deck.bin / program).chmod(0o755)


async def proposing(cli, steps):
    await cli("session", "create", "--agent", puppet())
    await cli("session", "prompt", steps, "--no-wait")
    return (await cli("session", "wait", "--until", "proposal", "--json")).data["proposals"][0]["id"]


simple(Code.UNKNOWN_COMMAND, "sesion", real=True)
simple(Code.MISSING_INPUT, "run")
simple(Code.VALIDATION, "run", "hello", "--approve", "everything")
simple(Code.LOCAL_ONLY, "paths", "--via", "daemon", real=True)
simple(Code.DAEMON_UNAVAILABLE, "session", "list", "--via", "daemon", real=True)
simple(Code.RUNTIME_MISSING, "run", "hello")
simple(Code.RUNTIME_BINARY_MISSING, "run", "hello", "--agent", "no-such-program --acp")
simple(Code.RUNTIME_PROCESS_FAILURE, *turn("crash"))
simple(Code.AUTH_REQUIRED, *turn("hello", "login"))
simple(Code.AGENT_ERROR, *turn("fail -32603 The model\nis down"))
simple(Code.AGENT_UNSUPPORTED, "session", "remote-sessions", "--agent", puppet("no-resume"))
simple(Code.MESSAGE_TOO_LARGE, *turn("big 68"))
simple(Code.OPTION_UNAVAILABLE, *turn("hello"), "--model", "huge")
simple(Code.SESSION_NOT_FOUND, "session", "show", "--session", "nobody")
simple(Code.TURN_BLOCKED, *turn("edit a.txt text"))
simple(Code.TURN_FAILED, *turn('end {"stopReason":"max_tokens"}'))
simple(Code.CANCELLED, *turn('end {"stopReason":"cancelled"}'))
simple(Code.TIMED_OUT, *turn("gate never"), "--timeout", "0.05")
simple(Code.PROPOSAL_NOT_FOUND, "proposal", "approve", "7")
simple(Code.RULE_NOT_FOUND, "proposal", "rules", "remove", "abc123")
simple(Code.FILE_NOT_FOUND, "code", "read", "nothing")
simple(Code.OUTSIDE_WORKSPACE, "code", "read", "../x")
simple(Code.TERMINAL_NOT_FOUND, "terminal", "close", "9")
simple(Code.FORWARD_NOT_FOUND, "port-forward", "delete", "1")


@case(Code.WORKSPACE_UNTRUSTED)
async def a_workspace_with_servers_of_its_own(deck, **_):
    (deck.workspace / ".mcp.json").write_text('{"mcpServers": {"a": {"command": "x"}}}')
    return turn("hello")


@case(Code.FILE_EXISTS)
async def downloading_over_a_file(deck, **_):
    (deck.workspace / "a.txt").write_text("x")
    (deck.home / "a.txt").write_text("mine")
    return "file", "download", "a.txt", str(deck.home / "a.txt")


@case(Code.TERMINAL_EXITED)
async def typing_after_the_program_has_ended(cli, **_):
    await cli("terminal", "create", "echo")
    await cli("terminal", "output", "1", "--follow")
    return "terminal", "input", "1", "x"


@case(Code.PORT_IN_USE)
async def forwarding_a_port_twice(cli, **_):
    first = (await cli("port-forward", "create", "--local-port", "0", "--remote-port", "1", "--json")).data
    return "port-forward", "create", "--local-port", str(first["local_port"]), "--remote-port", "1"


@case(Code.NO_CHECKPOINT)
async def nothing_to_undo(cli, **_):
    await cli("session", "create", "--agent", puppet())
    return "session", "undo"


@case(Code.SESSION_BUSY)
async def undoing_during_a_turn(cli, **_):
    await proposing(cli, "shell ls")
    return "session", "undo"


@case(Code.UNDO_CONFLICT)
async def undoing_a_line_that_was_changed_again(cli, deck, **_):
    await cli("session", "create", "--agent", puppet(), "--approve", "edits")
    await cli("session", "prompt", "edit a.txt theirs")
    (deck.workspace / "a.txt").write_text("mine\n")
    return "session", "undo"


async def in_worktree(cli, deck, *options):
    deck.start_repository()
    create = ("session", "create", "--agent", puppet(), "--approve", "edits", "--worktree", *options)
    if not options:
        await cli(*create)
        await cli("session", "prompt", "edit a.txt theirs")
    return create


@case(Code.SETUP_FAILED)
async def a_set_up_that_fails(cli, deck, **_):
    return await in_worktree(cli, deck, "--setup", "exit 1")


@case(Code.WORKTREE_UNSAVED)
async def deleting_unmerged_work(cli, deck, **_):
    await in_worktree(cli, deck)
    return "session", "delete", "--yes"


@case(Code.MERGE_CONFLICT)
async def merging_over_an_untracked_file(cli, deck, **_):
    await in_worktree(cli, deck)
    (deck.workspace / "a.txt").write_text("mine\n")
    return "session", "merge"


@case(Code.GIT_FAILED)
async def a_commit_with_no_name(cli, deck, **_):
    await in_worktree(cli, deck)
    (deck.home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    return "session", "merge"


@case(Code.FORBIDDEN, real=True)
async def an_agent_changes_a_setting(deck, **_):
    deck.env["FOREDECK_AGENT_RUN"] = "1"
    return "settings", "set", "approve", "all"


@case(Code.CONFIG_INVALID)
async def a_misspelt_setting(deck, **_):
    deck.settings(aprove="all")
    return "settings", "list"


@case(Code.IO_FAILURE)
async def a_link_that_leads_to_itself(deck, **_):
    Path(deck.folders.config).mkdir(parents=True)
    Path(deck.folders.config, "settings.toml").symlink_to("settings.toml")
    return "settings", "list"


@case(Code.INTERNAL_ERROR)
async def a_handler_with_a_bug(monkeypatch, cli, **_):
    async def broken(request, call):
        raise KeyError("sk-secret")

    await cli("session", "list")
    monkeypatch.setitem(at_store.by_command, ListSessions, broken)
    return "session", "list"


@case(Code.DAEMON_OUTDATED, real=True)
async def other_folders_under_a_daemon_that_must_stay(deck, **_):
    deck.json("daemon", "start", "--transport", "tcp")
    return "runtime", "list", "--config-dir", deck.root / "other"


@case(Code.DAEMON_BUSY, real=True)
async def stopping_during_a_turn(deck, **_):
    deck.json("session", "create", "--agent", puppet(), "--no-wait")
    deck.json("session", "prompt", "gate never", "--no-wait")
    return "daemon", "stop"


@case(Code.STORE_LOCKED, real=True)
async def a_second_daemon(deck, **_):
    deck.json("session", "list")
    return "daemon", "run"


@case(Code.STORE_TOO_NEW, real=True)
async def a_store_from_the_future(deck, **_):
    Path(deck.folders.data).mkdir(parents=True)
    with closing(sqlite3.connect(Path(deck.folders.data, "foredeck.db"))) as database:
        database.execute("PRAGMA user_version = 999")
    return "session", "list"


@case(Code.RUNTIME_AMBIGUOUS)
async def two_runtimes(deck, **_):
    install(deck, "gemini")
    install(deck, "qwen")
    return "run", "hello"


@case(Code.ASKING_MODE_UNAVAILABLE)
async def a_runtime_that_will_not_ask(deck, **_):
    install(deck, "claude-agent-acp", "stuck=mode")
    return "run", "hello", "--agent", "claude"


@case(Code.SESSION_AMBIGUOUS)
async def two_live_sessions(cli, **_):
    for _ in range(2):
        await cli("session", "create", "--agent", puppet())
    return "session", "prompt", "hello"


@case(Code.SESSION_CONFLICT)
async def a_name_that_is_taken(cli, **_):
    await cli(*(argv := ("session", "create", "--agent", puppet(), "--name", "one")))
    return argv


@case(Code.TURN_NOT_FOUND)
async def an_empty_queue(cli, **_):
    await cli("session", "create", "--agent", puppet())
    return "session", "queue", "drop", "4"


@case(Code.PROPOSAL_ALREADY_ANSWERED)
async def a_second_answer(cli, **_):
    await cli("proposal", "reject", proposal := await proposing(cli, "edit a.txt text"))
    return "proposal", "approve", proposal


@case(Code.PROPOSAL_STALE)
async def a_file_that_changed(cli, deck, **_):
    proposal = await proposing(cli, "edit a.txt text")
    (deck.workspace / "a.txt").write_text("mine\n")
    return "proposal", "approve", proposal
