from foredeck.backend.errors import Code
from support.outfit import SYSTEM, Housed, edit, reviewer, stand_in, start
from support.scenes import case, tour

RUN = ("run", "hello", "--agent", "reviewer")


def drifted(deck):
    stand_in(deck, "claude")
    reviewer(deck, "claude")
    start(deck)
    edit((home := Housed(deck, "claude")).instructions, "brief", "kind")
    return home


@case(Code.DRIFT_DETECTED)
async def edited_by_hand(deck, **_):
    drifted(deck)
    return RUN


@case(Code.DRIFT_MERGE_CONFLICT)
async def edited_on_both_sides(deck, **_):
    drifted(deck)
    reviewer(deck, "claude", instructions={"system": SYSTEM.replace("brief", "rude")})
    return (*RUN, "--drift", "merge")


@case(Code.DRIFT_MERGE_UNSUPPORTED)
async def no_longer_a_skill(deck, **_):
    (drifted(deck).skills / "style/SKILL.md").unlink()
    return (*RUN, "--drift", "merge")


@case(Code.RUNTIME_PLAN_FAILURE)
async def broken_settings(deck, **_):
    drifted(deck).servers.write_text("{")
    return RUN


@tour("drift", skips=("launch",))
async def a_hand_edit(check, deck, **_):
    drifted(deck)
    assert (await check("run", "--agent", "reviewer", "--preview"))["drift"]
    assert (await check("session create", "--agent", "reviewer", "--preview"))["boundary"]
    assert (await check("run", "--agent", "claude", "--preview"))["mapping"] == []
    assert await check("drift list")
    assert (await check("drift show", "reviewer"))[0]["entries"]
    assert (await check("drift resolve", "reviewer", "keep"))["fields"] == ["instructions"]
