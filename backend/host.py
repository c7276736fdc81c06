"""The owner of a store: the services, running. The daemon is one such owner, and a `--via local` call is another."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from itertools import count
from typing import Any

from .adapter.base import Backend
from .adapter.inside import InsideBackend
from .background import Background
from .caller import Caller
from .checkpoints.recorder import Checkpoints
from .commands.base import AnyCommand
from .config.context import ContextFile
from .config.settings import SettingsFile
from .crew.crews import Crews
from .cron.scheduler import Scheduler
from .daemon.lifetime import Lifetime
from .diagnosis.chronicle import Chronicle
from .errors import ForedeckError
from .folders import Folders
from .forwards.registry import Forwards
from .handlers.call import Call, Services, at_store
from .model.events import OnEvents
from .processes.children import Children
from .processes.variables import for_agents_call
from .proposals.inbox import Inbox
from .proposals.rules import Rules
from .residents import Lodging
from .runtimes.trust import Trust
from .sessions.attention import Attention
from .sessions.registry import Sessions
from .sessions.surroundings import Surroundings
from .store import queries
from .store.database import Database
from .store.log import EventLog
from .store.payloads import Payloads
from .store.search import SearchIndex
from .terminals.registry import Terminals

_TICK_SECONDS = 0.5
_TICKS_BETWEEN_SWEEPS = 4
_TICKS_BETWEEN_PRUNINGS, _FIRST_PRUNING = 172_800, 120

logger = logging.getLogger(__name__)


class Host:
    def __init__(self, services: Services) -> None:
        self.services = services

    def backend(self, caller: Caller) -> Backend:
        return InsideBackend(self, caller)

    async def handle(self, request: AnyCommand, caller: Caller, on_events: OnEvents | None) -> Any:
        if caller.is_agent:
            caller = replace(caller, env=for_agents_call(caller.env, self.services.around.env))
        try:
            call = Call(self.services, caller, on_events, self.backend(caller))
            result = await at_store.dispatch(request, caller, call, call.backend)
            await self.services.around.log.flush()  # A result shows nothing that the log could still lose.
            return result
        except Exception as error:
            raise ForedeckError.logged(error, logger, request.spec.path) from None


@asynccontextmanager
async def open_host(folders: Folders, env: Mapping[str, str], store: str | None = None) -> AsyncGenerator[Host]:
    """The caller holds the lock of the store, which is the data folder unless `store` names a private one."""
    async with AsyncExitStack() as closing:
        database = Database(store or folders.data)
        payloads = Payloads(database)
        closing.push_async_callback(database.close)
        log = EventLog(database, await database.run(queries.last_seq))
        search = SearchIndex(database, log)
        closing.push_async_callback(search.close)
        inbox, children = Inbox(await database.run(queries.last_proposal_id)), Children(database)
        settings = SettingsFile(folders)
        checkpoints = Checkpoints(database, settings, folders, env)
        trust = Trust(folders, env.get("HOME", "/"))
        around = Surroundings(
            folders,
            settings,
            database,
            log,
            payloads,
            children,
            inbox,
            Rules(folders),
            Background(),
            checkpoints,
            trust,
            env,
        )
        all_sessions = Sessions(around)
        await children.end_leftovers()
        await all_sessions.load()
        await checkpoints.recover()
        attention = Attention(around, all_sessions)
        all_terminals, all_forwards = Terminals(children), Forwards()
        lodging = Lodging(folders, env, lambda caller: host.backend(caller))
        residents = Scheduler(lodging), Crews(lodging)
        lifetime = Lifetime(around, all_sessions, all_terminals, all_forwards, (*residents, Chronicle(lodging)))
        contexts = ContextFile(folders)
        services = Services(
            around, all_sessions, contexts, attention, lifetime, search, all_terminals, all_forwards, *residents
        )
        host = Host(services)
        chores = [asyncio.create_task(chore) for chore in (_keep_house(services), attention.watch(), search.keep_up())]
        try:
            yield host
        finally:
            await lifetime.dismiss_residents()
            for chore in chores:
                chore.cancel()
            await asyncio.gather(all_sessions.stop_all(), all_terminals.close_all(), all_forwards.close_all())
            await children.stop_all()
            await around.background.drain()
            await log.flush()


async def _keep_house(services: Services) -> None:
    around = services.around
    for tick in count():
        await asyncio.sleep(_TICK_SECONDS)
        try:
            services.sessions.look_after()
            services.lifetime.leave_if_unused()
            around.children.reap_orphans()
            if tick % _TICKS_BETWEEN_PRUNINGS == _FIRST_PRUNING:
                around.background.start(around.checkpoints.prune())
            if tick % _TICKS_BETWEEN_SWEEPS == 0:
                for waiting in list(around.inbox.waiting.values()):
                    await around.inbox.check_files(waiting)
                if any(session.journal.turn for session in services.sessions.active()):
                    await around.children.record_descendants()
        except Exception:
            logger.exception("Housekeeping failed")
