import pytest

from foredeck.widgets.dialogs.guard import KeyGuard
from foredeck.widgets.transcript.view import TranscriptView


@pytest.fixture(autouse=True)
def steady(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(KeyGuard, "seconds", 0)
    monkeypatch.setattr(TranscriptView, "frame_seconds", 0)
