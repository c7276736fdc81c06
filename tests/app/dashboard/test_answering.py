from foredeck.backend.commands.proposals import ApproveProposal, ListProposals, ListRules
from support.deck import eventually, puppet


async def test_a_proposal_that_arrives_during_typing_takes_no_key_and_no_text(deck, dashboard, elsewhere):
    async with dashboard(agent=puppet()) as me:
        await me.send("gate go ; edit notes.txt hello")
        await me.type("th")
        (deck.workspace / "go").touch()
        await me.see("ctrl.g to answer")
        await me.press(*"at way")
        assert (me.focus, me.composer.text) == ("Composer", "that way")
        await me.press("enter")
        await me.see("○ that way")
        assert [proposal.status for proposal in (await elsewhere.call(ListProposals(status="all"))).items] == [
            "pending"
        ]

        await me.press("ctrl+g")
        await me.reach("ProposalCard")
        await me.press("y")
        await me.see("(?s)approved by you.*❯ that way")
        assert (deck.workspace / "notes.txt").read_text() == "hello\n"
        assert me.focus == "Composer"


async def test_one_key_visits_each_session_that_waits(deck, dashboard, elsewhere):
    (deck.workspace / "old.txt").write_text("old\n")
    await elsewhere.start("editing", "edit old.txt new")
    await elsewhere.until("editing", state="needs_you")
    await elsewhere.start("running", "shell touch ran")
    await elsewhere.start("quiet")
    async with dashboard(session="quiet") as me:
        await me.see("ctrl.g 2 waiting")
        await me.press("ctrl+g")
        await me.see("Proposal 1 · editing")
        await me.press("ctrl+g")
        await me.see("Proposal 2 · running")
        await elsewhere.call(ApproveProposal(id=2))
        await me.reach("Composer")

        (deck.workspace / "old.txt").write_text("changed meanwhile\n")
        await me.press("ctrl+g")
        await me.see("Proposal 1 · editing")
        await me.press("y")
        await me.dialog("stale")
        await me.press("y")
        await eventually(lambda: (deck.workspace / "old.txt").read_text() == "new\n")


async def test_the_inbox_rejects_with_a_reason_edits_saves_a_rule_and_answers_questions(deck, dashboard, elsewhere):
    steps = ("shell rm -r build", "shell touch theirs", "shell echo safe", "choose Postgres,SQLite", "form")
    await elsewhere.start("busy", " ; ".join(steps))
    async with dashboard() as me:
        await me.see("Inbox 1")
        await me.press("f3")
        await me.see(r"\$ rm -r build")
        await me.press("N")
        await me.pick("tell the agent why", "Keep the build")

        async def next_one(shown):
            await me.see(shown)
            await me.press("ctrl+g" if me.focus != "ProposalCard" else "home")
            await me.reach("ProposalCard")

        await next_one(r"\$ touch theirs")
        await me.press("e")
        await me.dialog("Your version of the command")
        await me.press("home", "ctrl+k")
        await me.type("touch mine")
        await me.press("ctrl+s")

        await next_one(r"\$ echo safe")
        await me.press("r")
        await me.dialog("Save as a rule")
        await me.fill("Command", "echo *")
        await me.press("ctrl+s")

        await next_one("2 SQLite")
        [rule] = (await elsewhere.call(ListRules())).items
        assert (rule.effect, rule.command, rule.project) == ("allow", "echo *", str(deck.workspace))
        await me.press("2")

        await next_one("Strategy")
        await me.press("enter")
        await me.dialog("busy asks")
        await me.press("down", "space")
        await me.fill("Retries", "3")
        await me.press("ctrl+s")

        await me.back_at_the_frame()
        await eventually(lambda: len(deck.received("session/prompt")) > 1)
        replies = [message["result"] for message in deck.received() if "result" in message]
        assert {"outcome": {"outcome": "selected", "optionId": "sqlite"}} in replies
        assert {"action": "accept", "content": {"strategy": "bold", "retries": 3}} in replies
        await eventually(lambda: all(words in str(deck.received()) for words in ("Keep the build", "touch mine")))
        assert not (deck.workspace / "theirs").exists()
