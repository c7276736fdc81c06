import json

import pytest

from support.deck import puppet


@pytest.fixture
def projects(shared, tmp_path):
    for name in ("one/.git", "one/src", "two/.git"):
        (tmp_path / name).mkdir(parents=True)
    return (tmp_path / "one").resolve(), (tmp_path / "two").resolve()


def test_a_context_holds_throughout_its_project_and_in_no_other(shared, projects):
    one, two = projects
    shared.json("context", "use", "--agent", puppet(), "--workspace", "src", "--selector", "model=large", cwd=one)
    session = shared.json("session", "create", cwd=one / "src")
    assert (session["workspace"], session["model"]) == (str(one / "src"), "large")
    shared.json("session", "use", session["id"], cwd=one)

    assert shared.cli("session", "create", cwd=two).stderr.startswith("RUNTIME_MISSING")
    assert shared.cli("session", "prompt", "hello", cwd=two).stderr.startswith("SESSION_NOT_FOUND")
    assert shared.cli("session", "prompt", "hello", "--cwd", "../one", cwd=two).stdout == "hello\n"


def test_a_selector_or_cwd_holds_for_one_call(shared, projects):
    one, _ = projects
    shared.json("context", "use", "--cwd", "src", "--selector", "model=large", "--agent", puppet(), cwd=one)
    session = shared.json("session", "create", "--selector", "model=", "--selector", "mode=plan", "--cwd", ".", cwd=one)
    assert (session["workspace"], session["model"], session["mode"]) == (str(one), "small", "plan")
    session = shared.json("session", "create", cwd=one)
    assert (session["workspace"], session["model"], session["mode"]) == (str(one / "src"), "large", "auto")


def test_an_agent_does_not_inherit_the_selectors_of_a_call(shared):
    done = shared.cli("run", "env FOREDECK_SELECTORS", "--selector", f"agent={puppet()}")
    assert done.stdout.startswith("FOREDECK_SELECTORS=None")


def test_a_home_folder_of_dotfiles_is_not_one_project(deck):
    for name in (".git", "a", "b"):
        (deck.home / name).mkdir()
    deck.json("context", "use", "--agent", "demo", cwd=deck.home / "a")
    assert deck.json("context", "show", cwd=deck.home / "b")["saved"]["agent"] is None


def test_cwd_must_be_a_folder(deck):
    done = deck.cli("session", "list", "--cwd", "nowhere", "--json")
    assert (done.returncode, json.loads(done.stdout)["error"]["details"]) == (2, {"field": "cwd"})


async def test_show_tells_what_is_saved_from_what_is_in_effect(cli, deck):
    deck.settings(default_agent="codex")
    await cli("context", "use", "--session", "local-1", "--selector", "provider=staging")
    shown = (await cli("context", "show", "--session", "other", "--json")).data
    here, selectors = str(deck.workspace), {"provider": "staging"}
    assert shown["saved"] == {
        "agent": None,
        "workspace": None,
        "session": "local-1",
        "cwd": None,
        "selectors": selectors,
    }
    assert shown["effective"] == {
        "agent": "codex",
        "workspace": here,
        "session": "other",
        "cwd": here,
        "selectors": selectors,
    }


async def test_an_empty_value_unsets_one_key_and_clear_all(cli):
    await cli("context", "use", "--agent", "demo", "--session", "s", "--selector", "a=1", "--selector", "b=x=y")
    saved = (await cli("context", "use", "--session", "", "--selector", "a=", "--json")).data["saved"]
    assert (saved["agent"], saved["session"], saved["selectors"]) == ("demo", None, {"b": "x=y"})
    assert not any((await cli("context", "use", "--clear", "--json")).data["saved"].values())


async def test_nothing_is_saved_from_bad_input(cli):
    for words in ((), ("--workspace", "nowhere"), ("--selector", "=x"), ("--agent", "'open")):
        assert (await cli("context", "use", *words)).returncode == 2
    assert not any((await cli("context", "show", "--json")).data["saved"].values())


async def test_session_use_and_context_use_share_the_session(cli):
    first, second = [(await cli("session", "create", "--agent", puppet(), "--name", n, "--json")).data for n in "ab"]
    await cli("session", "use", "a")
    assert (await cli("context", "show", "--json")).data["saved"]["session"] == first["id"]
    await cli("context", "use", "--session", "b")
    assert (await cli("session", "prompt", "hello", "--json")).data["session_id"] == second["id"]
    await cli("session", "delete", "--yes")
    assert (await cli("session", "prompt", "hello", "--json")).data["session_id"] == first["id"]


async def test_a_mistyped_session_is_not_swapped_for_the_only_live_one(cli, deck):
    await cli("session", "create", "--agent", puppet(), "--name", "staging")
    await cli("context", "use", "--session", "stagign")
    assert (await cli("session", "prompt", "hello")).stderr.startswith("SESSION_NOT_FOUND")
    assert deck.received("session/prompt") == []
