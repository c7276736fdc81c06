from ..commands.lifetime import DaemonStatus, InspectDaemon, ListenOnTcp, RetireDaemon
from ..errors import Code, ForedeckError
from .call import Call, at_store


@at_store.of(InspectDaemon)
async def inspect(request: InspectDaemon, call: Call) -> DaemonStatus:
    return call.services.lifetime.status()


@at_store.of(RetireDaemon)
async def retire(request: RetireDaemon, call: Call) -> DaemonStatus:
    lifetime = call.services.lifetime
    if request.when_idle:
        await lifetime.until_idle()
    if (busy := lifetime.status().busy) and not request.force:
        message = f"Still busy: {', '.join(busy)}. Add --when-idle to wait, or --force to end them."
        raise ForedeckError(
            Code.DAEMON_BUSY, message, sessions=busy, suggested_command="foredeck daemon stop --when-idle"
        )
    lifetime.leaving.set()
    return lifetime.status()


@at_store.of(ListenOnTcp)
async def listen_on_tcp(request: ListenOnTcp, call: Call) -> DaemonStatus:
    lifetime = call.services.lifetime
    if not lifetime.tcp:
        raise ForedeckError(Code.VALIDATION, "Only a daemon listens; leave out --via local.", field="via")
    await (lifetime.tcp.open(request.bind, request.token) if request.bind else lifetime.tcp.close())
    return lifetime.status()
