from contextlib import asynccontextmanager

from foredeck.backend.model.files import FileText
from foredeck.widgets.drawing import source
from foredeck.widgets.file_viewer import FileViewer

from .host import Host
from .samples import DARK


class Looker(Host):
    on_file_viewer_wants_line = Host.hear


@asynccontextmanager
async def viewing(text, **fields):
    app = Looker(viewer := FileViewer(DARK))
    async with app.run_test(size=(40, 10)) as pilot:
        viewer.show(FileText(id="a.py", size=len(text), text=text, **fields))
        viewer.focus()
        await pilot.pause()
        yield app, viewer, pilot


async def test_only_lines_near_the_view_are_coloured_and_a_search_goes_round(monkeypatch):
    coloured, highlighted = [], source.highlighted
    monkeypatch.setattr(source, "highlighted", lambda code, *rest: coloured.append(code) or highlighted(code, *rest))
    async with viewing("".join(f"x = {n}\r\n" for n in range(1, 50_001))) as (app, viewer, pilot):
        viewer.go_to_line(40_000)
        await pilot.pause()
        assert app.lines[0].startswith(" 40000  x = 40000")
        viewer.find("X = 31234")
        await pilot.pause()
        assert "31234  x = 31234" in app.text
        assert sum(code.count("\n") for code in coloured) < 4000


async def test_text_is_literal_and_a_line_past_the_end_is_asked_for():
    async with viewing("[b]\x1b[2J\n" + "w" * 50 + "\n", line=7, next_line=9) as (app, viewer, pilot):
        assert [line.split() for line in app.lines[:3]] == [["7", "[b]␛[2J"], ["8", "w" * 33], ["w" * 17]]
        assert "Go to line 9" in app.text.replace("\n", "")
        viewer.go_to_line(9)
        await pilot.pause()
        assert [(message.path, message.line) for message in app.heard] == [("a.py", 9)]
