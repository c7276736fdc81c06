from textual.app import App

from foredeck.backend.model.base import now
from foredeck.backend.model.sessions import Session
from foredeck.themes.palette import built_in
from foredeck.widgets.session_list import SessionList


class Listing(App):
    CSS = "SessionList { height: 1fr; }"

    def compose(self):
        self.list = SessionList(built_in("dark"))
        yield self.list


def session(id, state="idle", workspace="/src/shop"):
    return Session(
        id=id, name=id, agent="a", runtime="a", workspace=workspace, state=state, created_at=now(), active_at=now()
    )


def by_id(*sessions):
    return {each.id: each for each in sessions}


async def test_only_the_rows_in_view_are_drawn(monkeypatch):
    drawn, draw = set(), SessionList.draw
    monkeypatch.setattr(SessionList, "draw", lambda self, key, *rest: drawn.add(key) or draw(self, key, *rest))
    async with (app := Listing()).run_test(size=(40, 10)) as pilot:
        app.list.show(by_id(*(session(str(number)) for number in range(1000))))
        await pilot.press("down", "end")
        await pilot.pause()
        assert app.list.keys[-1] == app.list.cursor in drawn
        assert len(drawn) <= 12


async def test_held_rows_keep_their_places_and_a_new_one_comes_last():
    async with (app := Listing()).run_test():
        app.list.show(by_id(session("busy", "working"), session("quiet")))
        changed = by_id(session("busy"), session("quiet", "needs_you"), session("new", "working"))
        app.list.show(changed, hold=True)
        assert app.list.keys == ["busy", "quiet", "new"]
        app.list.show(changed)
        assert app.list.keys == ["quiet", "new", "busy"]


async def test_folders_of_one_name_are_told_apart():
    async with (app := Listing()).run_test() as pilot:
        app.list.show(by_id(session("a", "working", "/one/app"), session("b", "idle", "/two/app")))
        await pilot.pause()
        assert [app.list.render_line(y).text.strip(" ─") for y in (0, 3)] == ["one/app/", "two/app/"]
