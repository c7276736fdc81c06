import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend import redaction
from foredeck.backend.commands.history import ExportSession
from foredeck.backend.errors import Code, ForedeckError
from support.driver import Driver, failure

KEY = "sk-test-4f9a8b7c6d5e4f3a2b1c"


@pytest.fixture(autouse=True)
def nothing_known(monkeypatch):
    monkeypatch.setattr(redaction, "_known", {})


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("ANTHROPIC_API_KEY", KEY, KEY),
        ("apiKey", KEY, KEY),
        ("Authorization", f"Bearer {KEY}", KEY),
        ("DATABASE_URL", "postgresql://me:pa55word99@db/x", "pa55word99"),
        ("KEYBOARD", "us-intl-1234", None),
        ("SSH_KEY_PATH", "/home/me/.ssh/id_1", None),
        ("POSTGRES_PASSWORD", "postgres", None),
        ("NODE_ENV", "production", None),
    ],
)
def test_only_what_is_secret_is_masked(name, value, secret):
    redaction.remember(redaction.secrets_in({name: value}))
    masked = redaction.scrub(value)
    assert len(masked) == len(value) and (secret not in masked if secret else masked == value)


@given(st.lists(st.integers(0, 60), max_size=12))
def test_a_secret_that_streams_in_pieces_shows_at_most_its_first_letters(cuts):
    redaction.remember([KEY])
    text, tail, shown = f"The key is {KEY}, I think. And sk-test-x is not.", "", ""
    for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        shown += redaction.scrub(text[start:end], tail)
        tail = redaction.stream_tail(tail + text[start:end])
    assert len(shown) == len(text) and shown.startswith("The key is ")
    assert shown[18:].startswith("*" * (len(KEY) - 7) + ", I think.")


def test_an_error_holds_no_known_secret():
    redaction.remember([KEY])
    error = ForedeckError(Code.AGENT_ERROR, f"Bad key {KEY}", seen={"lines": [KEY]})
    assert KEY not in json.dumps(error.to_json()) + str(error)


async def test_a_key_that_an_agent_prints_is_in_no_event_export_or_file(deck):
    deck.env["SOME_API_KEY"] = KEY
    async with deck.connect("local") as backend:
        session = await Driver.start(backend, approve="all")
        result = await session.prompt("env SOME_API_KEY ; shell echo $SOME_API_KEY")
        assert result.text.count("*" * len(KEY)) == 2
        crash = await failure(session.prompt("own echo $SOME_API_KEY >/proc/$PPID/fd/2 ; crash"))
        export = await session.call(ExportSession)
        shown = [crash.to_json(), export.model_dump(), *await session.events()]
    assert KEY not in repr(shown)
    assert [
        file for file in (deck.root / "deck").rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()
    ] == []
