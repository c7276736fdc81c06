from pathlib import Path

import pytest

from foredeck.app.dashboard.drafts import Drafts
from foredeck.backend.errors import ForedeckError


def opened(deck, gone=()):
    drafts = Drafts(deck.folders)
    drafts.load(lambda session_id: session_id in gone)
    return drafts


def test_two_windows_keep_each_others_drafts_and_prompts(deck):
    first, second = opened(deck), opened(deck)
    for window, session_id in ((first, "a"), (second, "b")):
        window.put(session_id, f"draft {session_id}")
        window.remember(session_id, "the same")
        window.remember(session_id, f"sent {session_id}")
        window.saving()()
    written = opened(deck).written
    assert written.drafts == {"a": "draft a", "b": "draft b"}
    assert [text for _, text in written.history] == ["sent a", "the same", "sent b"]

    opened(deck, gone={"a"}).saving()()
    assert " a" not in Path(first.file.path).read_text()


@pytest.mark.parametrize("content", ['{"format": 2}', '{"drafts": '])
def test_a_newer_or_damaged_file_is_left_as_it_is(deck, content):
    drafts = Drafts(deck.folders)
    (path := Path(drafts.file.path)).parent.mkdir(parents=True)
    path.write_text(content)
    drafts.put("a", "text")
    with pytest.raises(ForedeckError, match="drafts are not being saved"):
        drafts.saving()()
    assert path.read_text() == content


def test_a_save_that_runs_late_or_never_loses_no_draft(deck):
    drafts = Drafts(deck.folders)
    drafts.put("one", "kept")
    drafts.put("two", "old")
    late = drafts.saving()
    drafts.put("two", "new")
    drafts.saving()()
    assert drafts.file.read().drafts == {"one": "kept", "two": "new"}
    late()
    assert drafts.file.read().drafts["two"] == "new"
