import asyncio


class Pulse:
    """Wakes everyone who is waiting now. Unlike a Condition it can be signalled from code that must not wait."""

    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, None] = {}

    def notify(self) -> None:
        for waiter in self._waiting:
            waiter.set()

    async def wait(self, *others: "Pulse") -> None:
        """Until this one or any of the others is signalled."""
        waiter, pulses = asyncio.Event(), (self, *others)
        for pulse in pulses:
            pulse._waiting[waiter] = None
        try:
            await waiter.wait()
        finally:
            for pulse in pulses:
                del pulse._waiting[waiter]
