from foredeck.backend.errors import Code
from support.crew import desk_of
from support.deck import puppet
from support.scenes import case, simple, tour

simple(Code.TEAM_NOT_FOUND, "team", "show", "nobody")


@case(Code.TEAM_CONFLICT)
async def a_team_saved_twice(cli, **_):
    await cli(*(argv := ("team", "create", "web", "--member", "coder=claude")))
    return argv


@tour("teams", "task_review", "tools", skips=("mcp serve",))
async def a_team_at_work(check, deck, backend, **_):
    deck.start_repository()
    await check("team create", "web", "--member", f"coder={puppet()}", "--approve", "edits")
    assert (await check("team start", "web"))["running"]
    async with desk_of(backend) as desk:
        id = (await desk.finish("edit notes.txt beta")).id
        assert [file["path"] for file in (await check("task diff", id))["files"]] == ["notes.txt"]
        await check("task revise", id, "--comment", "notes.txt:1:Why?")
        await desk.reaches(id, "review")
    assert (await check("task merge", id))["files"] == ["notes.txt"]
    await check("team send", "Well done", "--to", "web-coder")
    assert [message["text"] for message in await check("team messages")] == ["Well done"]
    assert not (await check("team start-worker", "--agent", puppet(), "--id", "solo"))["saved"]
    assert [team["id"] for team in await check("team list")] == ["solo", "web"]
    assert not (await check("team stop", "web"))["running"]
    await check("team show", "web")
    await check("team delete", "web", "--yes")
