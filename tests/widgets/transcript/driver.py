"""A transcript view in a host app, with a stand-in for whoever streams and pages for it."""

from contextlib import asynccontextmanager

from foredeck.backend.model import events
from foredeck.widgets.transcript.view import TranscriptView

from .. import samples
from ..host import Host


class Reader(Host):
    def __init__(self, blocks, start):
        self.view = TranscriptView(samples.DARK)
        super().__init__(self.view)
        self.all = samples.numbered(blocks)
        self.transcript = samples.transcript(blocks, start=start)
        self.serves_pages = True

    def on_transcript_view_wants_earlier(self, message):
        if self.serves_pages:
            self.serve_page()

    def serve_page(self):
        self.transcript.prepend(self.all[max(self.transcript.start - 50, 0) : self.transcript.start])
        self.view.prepended()

    def say(self, text, block):
        event = events.TextAdded(type="message", block=block, text=text, session_id="s", seq=self.transcript.seq + 1)
        self.transcript.apply(event)
        self.view.changed([block])


@asynccontextmanager
async def reading(blocks, size=(60, 12), start=0):
    app = Reader(blocks, start)
    async with app.run_test(size=size) as pilot:
        app.view.show(app.transcript)
        app.view.focus()
        await pilot.pause()
        yield app, pilot


def notes(count):
    return [samples.notice(f"note {n}.") for n in range(count)]
