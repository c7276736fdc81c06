from pathlib import Path

import pytest
from textual.worker import WorkerFailed

from foredeck.app.dashboard import preferences
from support.deck import eventually


async def test_a_bug_goes_to_the_log_and_the_draft_is_kept(deck, dashboard, monkeypatch, capfd):
    async def broken(desk):
        token = "".join(["hunter", "2"])
        raise ValueError(len(token))

    monkeypatch.setattr(preferences, "show_help", broken)
    with pytest.raises(WorkerFailed):
        async with dashboard() as me:
            await me.type("half a thought")
            me.frame.action_do("help")
            await eventually(lambda: me.window.failure)
    log = Path(me.window.failure.details["log"]).read_text()
    assert "ValueError: 7" in log
    assert "hunter2" not in log + "".join(capfd.readouterr())
    assert "half a thought" in Path(deck.folders.state, "composer.json").read_text()
