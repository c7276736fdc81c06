"""A session outlives its agent: crashes, restarts, resuming, and what is set up again."""

import json
import sys

import psutil
import pytest

from foredeck.backend.commands.accounts import Authenticate
from foredeck.backend.commands.sessions import (
    ConfigOption,
    CreateSession,
    ListSessions,
    RestartSession,
    SessionMode,
    SessionModel,
    StopSession,
)
from foredeck.backend.commands.turns import Run
from foredeck.backend.errors import Code
from support.deck import eventually, is_alive, puppet
from support.driver import Driver, failure, update

AS_GEMINI = "name=gemini-cli"
"""It then reports the name of a runtime whose asking mode is `default`."""


async def no_sessions(backend):
    return not (await backend.call(ListSessions())).items


async def test_an_agent_that_dies_at_the_start_shows_why_and_leaves_no_session(backend):
    error = await failure(backend.call(CreateSession(agent=puppet("dies"))))
    assert (error.code, error.details["exit_code"]) == (Code.RUNTIME_PROCESS_FAILURE, 1)
    assert error.message == "puppet exited with code 1: no such profile"
    await eventually(lambda: no_sessions(backend))


async def test_an_agent_that_never_answers_is_given_up_on(deck, backend):
    deck.settings(start_seconds=0.2)
    assert "did not answer initialize" in (await failure(Driver.start(backend, "gated=never"))).message


async def test_a_crash_fails_the_turn_and_the_next_prompt_resumes(deck, session):
    error = await failure(session.prompt("partial ; crash"))
    assert (error.details["exit_code"], error.details["text"]) == (3, "partial")
    assert error.details["stderr"] == "a warning\nout of tokens"
    assert (await session.record()).state == "crashed"

    result = await session.prompt("back")

    assert (result.text, result.context_lost) == ("back", False)
    assert deck.received("session/resume")[0]["sessionId"] == (await session.record()).remote_id


async def test_a_crash_closes_the_proposals_that_wait(deck, session):
    turn = session.begin("stderr 1 ; own echo $PPID ; shell ls")
    await session.proposal()
    psutil.Process(int((await session.blocks("message"))[0].text.split()[1])).kill()
    message = (await failure(turn)).message
    assert "signal" in message and "log log" not in message
    assert [proposal.status for proposal in await session.proposals("all")] == ["cancelled"]


async def test_a_crash_between_turns_is_shown_and_one_command_restarts(deck, session):
    await session.prompt("afterwards gate go ; afterwards crash")
    (deck.workspace / "go").touch()
    await session.reaches(state="crashed", running=False)
    assert "exited with code 3" in (await session.blocks())[-1].text
    assert (await session.call(RestartSession)).state == "idle"


async def test_an_exit_is_noticed_while_a_child_holds_stdout_open(deck, backend):
    session = Driver(
        backend, (await backend.call(CreateSession(agent=f'sh -c "sleep 999 & echo $! > child; exec {puppet()}"'))).id
    )
    assert (await failure(session.prompt("crash"))).details["exit_code"] == 3
    assert not is_alive(int((deck.workspace / "child").read_text()))


async def test_stopping_ends_even_a_process_that_detached(deck, session):
    await session.prompt("own bash -c 'set -m; sleep 999 > /dev/null 2>&1 & echo $! > child'")
    await session.call(StopSession)
    assert not is_alive(int((deck.workspace / "child").read_text()))


async def test_a_replay_is_not_added_to_the_transcript(deck, backend):
    session = await Driver.start(backend, "only-load")
    await session.prompt("one")
    await session.call(StopSession)
    await session.prompt("two")
    assert len(deck.received("session/load")) == 1
    assert [block.text for block in await session.blocks() if block.text] == ["one", "one", "two", "two"]


@pytest.mark.parametrize("trait", ["forgetful", "no-resume"])
async def test_a_fresh_conversation_is_never_passed_off_as_the_old_one(backend, trait):
    session = await Driver.start(backend, trait)
    await session.prompt("one")
    await session.call(StopSession)
    assert (await session.prompt("two")).context_lost
    assert "lost its context" in (await session.blocks("notice"))[0].text
    assert not (await session.prompt("more")).context_lost


@pytest.mark.parametrize("traits", [(), ("older-options",)], ids=["config options", "modes and models"])
async def test_mode_and_model_are_set_again_after_a_restart(backend, traits):
    session = await Driver.start(backend, *traits, model="Large")
    assert (await session.call(SessionMode, value="plan")).value == "plan"
    await failure(session.prompt("crash"))
    values = json.loads((await session.prompt("values")).text)
    assert (values["model"], values["mode"]) == ("large", "plan")


async def test_an_option_set_while_the_agent_is_down_is_applied_at_its_start(deck, session):
    await session.call(ConfigOption, id="fast", value="on")
    await session.call(StopSession)
    await session.call(ConfigOption, id="effort", value="high")
    assert not (await session.record()).running
    assert json.loads((await session.prompt("values")).text) == {
        "model": "small",
        "mode": "auto",
        "effort": "high",
        "fast": True,
    }


async def test_a_mode_that_the_agent_switched_to_is_kept(session):
    await session.prompt(update("current_mode_update", currentModeId="plan"))
    await session.call(StopSession)
    assert json.loads((await session.prompt("values")).text)["mode"] == "plan"


async def test_a_known_runtime_is_put_in_its_asking_mode_even_behind_a_wrapper(backend):
    session = await Driver.start(backend, AS_GEMINI)
    assert json.loads((await session.prompt("values")).text)["mode"] == "default"


async def test_no_prompt_is_sent_if_the_asking_mode_cannot_be_set(deck, backend):
    error = await failure(backend.call(Run(text="held", agent=puppet(AS_GEMINI, "stuck=mode"))))
    assert error.code == Code.ASKING_MODE_UNAVAILABLE
    assert not deck.received("session/prompt")
    assert (await Driver(backend, error.details["session_id"]).blocks("user"))[0].text == "held"


async def test_a_model_that_cannot_be_selected_is_an_error_before_any_prompt(deck, backend, session):
    error = await failure(backend.call(Run(text="hi", agent=puppet(), model="huge")))
    assert (error.code, error.details["available"]) == (Code.OPTION_UNAVAILABLE, ["small", "large"])
    assert (await failure(session.call(SessionModel, value="huge"))).code == Code.OPTION_UNAVAILABLE
    assert (await failure(session.call(Run, text="hi", model="huge"))).code == Code.OPTION_UNAVAILABLE
    assert not deck.received("session/prompt")


async def test_an_idle_agent_is_stopped_only_if_it_can_come_back(deck, backend):
    lasting = await Driver.start(backend, "no-resume")
    resumable = await Driver.start(backend)
    for session in (lasting, resumable):
        await session.prompt("hi")
    deck.settings(idle_agent_seconds=0.05)
    await resumable.reaches(running=False, state="idle")
    assert (await lasting.record()).running
    assert not (await resumable.prompt("back")).context_lost


async def test_under_a_cap_a_session_waits_for_an_agent_to_go_idle(deck, backend):
    deck.settings(max_running_agents=1)
    first = await Driver.start(backend)
    await first.prompt("gate go", no_wait=True)
    second = await Driver.start(backend, no_wait=True)
    turn = second.begin("my turn")
    await second.reaches(state="queued")
    (deck.workspace / "go").touch()
    assert (await turn).text == "my turn"
    await first.reaches(running=False, state="idle")


async def test_a_missing_login_says_what_to_do_and_logging_in_mends_it(backend):
    session = await Driver.start(backend, "login", no_wait=True)
    error = await failure(session.prompt("hi"))
    assert error.code == Code.AUTH_REQUIRED
    assert error.details["suggested_command"].startswith("foredeck session authenticate --agent")
    assert (await session.record()).state == "needs_login"
    assert [method.id for method in (await session.call(Authenticate)).methods] == ["browser", "device", "console"]
    assert (await session.call(Authenticate, method="console")).terminal.argv[-1] == "log-in"

    assert (await session.call(Authenticate, method="browser")).status == "logged_in"

    assert (await session.prompt("hi")).text == "hi"
    assert (await session.call(Authenticate, logout=True)).status == "logged_out"


async def test_the_agent_gets_the_callers_environment_less_nesting_markers(deck):
    deck.env |= {"API_KEY": "hunter2-marker", "CLAUDECODE": "1"}
    async with deck.connect("local") as backend:
        session = await Driver.start(backend)
        assert (await session.prompt("env CLAUDECODE")).text == "CLAUDECODE=None\n\n"
        assert (await session.prompt('own test "$API_KEY" && echo set')).text.split() == ["exit=0", "set"]
    assert not [path for path in (deck.root / "deck").rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


async def test_another_workspace_gets_a_login_shells_environment(deck):
    deck.env["API_KEY"] = "of this project"
    (deck.home / ".profile").write_text("echo noise; export FROM_PROFILE=yes\n")
    (elsewhere := deck.root / "elsewhere").mkdir()
    async with deck.connect("local") as backend:
        session = await Driver.start(backend, workspace=str(elsewhere))
        assert (await session.prompt("env API_KEY ; env FROM_PROFILE")).text.split() == [
            "API_KEY=None",
            "FROM_PROFILE=yes",
        ]


async def test_a_stop_for_idleness_spares_what_the_agent_detached(deck, session):
    detach = "import subprocess as s; print(s.Popen(['sleep', '99'], start_new_session=True, stdout=-3, stderr=-3).pid)"
    browser = psutil.Process(int((await session.prompt(f'own {sys.executable} -c "{detach}"')).text.split()[1]))
    deck.settings(idle_agent_seconds=0.05)
    await session.reaches(running=False)
    await session.call(StopSession)
    assert is_alive(browser.pid)
    browser.kill()


async def test_a_workspace_that_has_gone_is_named(deck, session):
    await session.call(StopSession)
    deck.workspace.rmdir()
    assert str(deck.workspace) in (await failure(session.prompt("hi"))).message
