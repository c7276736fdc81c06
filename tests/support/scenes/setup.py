from support.scenes import tour


@tour("setup")
async def first_and_last(check, **_):
    assert (await check("init"))["vault"]
    assert (await check("setup"))["init"]["already_exists"]
    assert not (await check("uninstall", "--preview"))["removed"]
