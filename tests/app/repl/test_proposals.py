import json

from support.deck import puppet, wait_until


def pending(deck):
    return [proposal["id"] for proposal in deck.json("proposal", "list")]


def test_typing_never_answers_and_approve_needs_no_number(deck, start):
    (deck.workspace / "auth.py").write_text("token == stored\n")
    repl = start()
    repl.enter("gate go ; edit auth.py decode(token) == stored")
    repl.type("that wa")
    repl.wait_for("❯ that wa")
    (deck.workspace / "go").touch()
    number = repl.proposal(": Edit auth.py")
    repl.wait_for(rf"- token == stored\n.*\+ decode\(token\) == stored\n +/approve {number} ")
    repl.type("y\ry\r")
    repl.wait_for(f"(?s)queued 2: that way\n○ queued 3: y\n.*needs you: proposal {number}")
    assert pending(deck) == [number]
    repl.enter("/approve")
    repl.wait_for("(?s)that way\n\n✓ completed.*y\n\n✓ completed.*· idle")
    assert (deck.workspace / "auth.py").read_text() == "decode(token) == stored\n"
    assert repl.everything().count("approved by you") == 1
    assert repl.everything().count("- token == stored") == 1


def test_a_number_is_needed_when_several_wait_or_the_line_came_first(deck, start):
    repl = start(rows=60)
    repl.enter("gate go ; three")
    repl.enter("/daemon stop --when-idle")
    repl.wait_for("ctrl\\+c stops it")
    repl.enter("/approve")
    repl.wait_for("○ /approve")
    repl.type("\x03")
    repl.wait_for("Not sent, and kept in history: 1 line")
    (deck.workspace / "go").touch()
    first, _, _ = map(int, repl.wait_for(r"needs you: proposal (\d+), (\d+), (\d+)").groups())
    repl.enter("/approve")
    repl.wait_for("✗ Give the proposal's number")
    repl.enter(f"/reject {first} --reason 'Not that'")
    repl.wait_for("rejected by you · Not that")
    assert len(pending(deck)) == 2


def test_an_approve_typed_ahead_does_not_answer_what_appears_later(deck, start):
    repl = start()
    repl.type("gate go ; shell touch ran\r!touch go; while [ ! -e on ]; do sleep 0.02; done\r/approve\r")
    wait_until(lambda: pending(deck))
    (deck.workspace / "on").touch()
    repl.wait_for("✗ Give the proposal's number")
    assert pending(deck) == [repl.proposal()]


def test_a_diff_too_large_for_the_log_is_still_shown_whole(deck, start):
    (deck.workspace / "big.txt").write_text("".join(f"line {number} {'x' * 80}\n" for number in range(1600)))
    repl = start(cols=120)
    repl.enter("edit big.txt small")
    repl.wait_for("/approve")
    assert deck.json("proposal", "list")[0]["diffs"][0]["payload"]
    assert "line 1599 " in repl.text() and "only the start" not in repl.everything()


def test_edit_opens_the_agents_version_and_an_unchanged_one_answers_nothing(deck, start, editor):
    repl = start(env=editor('[ -e second ] && printf -- "-mine\\n" >> "$1"; touch second'))
    repl.enter("terminal " + json.dumps({"command": "touch", "args": ["theirs"]}))
    number = repl.proposal()
    repl.enter("/edit")
    repl.wait_for(f"Nothing was changed, so proposal {number} still waits")
    repl.enter("/edit")
    repl.finish()
    assert (deck.workspace / "theirs-mine").exists() and not (deck.workspace / "theirs").exists()


def test_a_stale_diff_is_asked_about(deck, start):
    (file := deck.workspace / "a.txt").write_text("old\n")
    repl = start()
    repl.enter("edit a.txt new")
    repl.proposal()
    file.write_text("changed meanwhile\n")
    repl.enter("/approve")
    repl.wait_for(r"(?s)\? The diff is stale.*yes or no\?")
    repl.enter("yesterday's version, please")
    repl.wait_for("✗ The diff is stale")
    assert pending(deck)
    repl.enter("/approve")
    repl.wait_for(r"yes or no\?\n +ctrl\+c backs out")
    repl.enter("y")
    repl.wait_for("approved by you")


def test_a_form_is_asked_field_by_field_and_only_a_bad_value_again(deck, start):
    repl = start(rows=60)
    repl.enter("form ; choose Red,Blue")
    repl.proposal()
    repl.enter("/answer")
    for question, label, answer in (
        ("Strategy", "1-2", "bold"),
        ("Retries", "", "9"),
        ("Push when done", "1-3", "1"),
        ("Checks", "", "lint, test"),
        ("Note", "", ""),
        ("at most 5", "", "2"),
    ):
        repl.wait_for(rf"(?s){question}.*\n{label}\?\n +ctrl\+c backs out")
        repl.enter(answer)
        repl.wait_for(rf"{label}\? ?{answer}\n(?! +ctrl)")
    repl.proposal(": Which one")
    repl.enter("/answer blue")
    repl.finish()
    form, choice = [message["result"] for message in deck.received() if "result" in message]
    assert form["content"] == {"strategy": "bold", "retries": 2, "push": True, "checks": ["lint", "test"]}
    assert choice["outcome"]["optionId"] == "blue"


def test_another_session_gets_one_line_and_switch_shows_what_it_waits_on(deck, start):
    deck.settings(notify="both")
    repl = start()
    deck.json("session", "create", "--agent", puppet(), "--name", "docs")
    deck.json("session", "prompt", "shell touch ran", "--session", "docs", "--no-wait")
    repl.wait_for("(?s)! docs needs you: touch ran · /switch docs\n.*1 waiting elsewhere")
    assert "\a\x1b]9;Foredeck · docs: touch ran".encode() in repl.raw
    repl.enter("/approve")
    repl.wait_for("Give the proposal's number")
    repl.enter("/switch docs")
    repl.wait_for(r"(?s)── docs.*\$ touch ran.*/approve \d+")
    repl.enter("/approve")
    repl.finish()
    assert (deck.workspace / "ran").exists()
