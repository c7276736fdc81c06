from contextlib import asynccontextmanager

from support.deck import eventually

from ..host import Host


@asynccontextmanager
async def opened(dialog, size=(80, 24)):
    app = Host(dialog=dialog)
    async with app.run_test(size=size) as pilot:
        await eventually(lambda: app.focused)
        await pilot.pause()
        yield app, pilot


async def result(app):
    (only,) = await eventually(lambda: app.results)
    return only
