import pytest

from foredeck.widgets.dialogs.guard import KeyGuard
from foredeck.widgets.transcript.view import TranscriptView


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(KeyGuard, "seconds", 0)
    monkeypatch.setattr(TranscriptView, "frame_seconds", 0)
