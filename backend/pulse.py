import asyncio


class Pulse:
    """Wakes everyone who is waiting now. Unlike a Condition it can be signalled from code that must not wait."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def notify(self) -> None:
        self._event.set()
        self._event.clear()

    async def wait(self) -> None:
        await self._event.wait()
