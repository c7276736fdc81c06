import asyncio
from collections.abc import AsyncIterator

from ..background import finish_in_thread
from ..commands.history import Exported, ExportSession, HandedOff, HandOff, SearchSessions
from ..errors import Code, ForedeckError, needs_flag
from ..history.digest import Digest
from ..history.export import JsonDocument, MarkdownDocument
from ..model.blocks import Block
from ..model.search import Found
from ..model.sessions import Session
from ..paths import is_within, shown
from ..sessions.turn import Turn
from ..store import queries
from ..workspace.confine import callers_file
from ..workspace.transfer import new_file
from .call import Call, at_store
from .sessions import choices, new_session

_PAGE = 50


@at_store.of(SearchSessions)
async def search(request: SearchSessions, call: Call) -> Found:
    known, wanted = call.sessions.by_id, None
    if request.session is not None or request.workspace is not None:
        sessions = known.values() if request.session is None else [call.sessions.get(request.session)]
        folder, records = call.caller.path(request.workspace or "/"), (session.record for session in sessions)
        wanted = [r.id for r in records if is_within(r.home, folder) or is_within(r.workspace, folder)]
    found = await call.services.search.find(request.text, wanted, request.before, request.limit + 1)
    page = (hit for hit in found[: request.limit] if hit.session_id in known)
    hits = [hit.model_copy(update={"session_label": known[hit.session_id].record.label}) for hit in page]
    return Found(items=hits, next=found[-2].id if len(found) > request.limit else None)


@at_store.of(ExportSession)
async def export(request: ExportSession, call: Call) -> Exported:
    record = call.session(request.session).record
    kind = request.kind or ("json" if (request.output or "").lower().endswith(".json") else "markdown")
    document = JsonDocument() if kind == "json" else MarkdownDocument()

    async def pieces() -> AsyncIterator[str]:
        yield document.opening(record)
        async for blocks in _pages(call, record):
            yield await asyncio.to_thread(document.add, blocks)
        yield document.closing()

    if request.output in (None, "-"):
        return Exported(session_id=record.id, blocks=record.blocks, text="".join([piece async for piece in pieces()]))
    with new_file(path := callers_file(call.caller, request.output, "output"), overwrite=request.overwrite) as file:
        async for piece in pieces():
            await finish_in_thread(file.write, piece.encode())
    return Exported(session_id=record.id, blocks=record.blocks, path=shown(path))


@at_store.of(HandOff)
async def hand_off(request: HandOff, call: Call) -> HandedOff:
    source = call.session(request.session)
    record = source.record
    digest = await _digest(call, record)
    if request.preview:
        return HandedOff(source_id=record.id, session=None, digest=digest)
    if not request.agent:
        raise needs_flag("agent", "The agent that takes over.", suggested_command="foredeck runtime list")
    if source.is_busy:
        message = f"{record.label} is still working, and two agents would then change the same files."
        suggestion = f"foredeck session cancel-turn --session {record.id} --all"
        raise ForedeckError(Code.SESSION_BUSY, message, session_id=record.id, suggested_command=suggestion)
    session = await new_session(
        call,
        request.agent,
        record.workspace,
        download=request.yes,
        name=request.name,
        title=record.title,
        approve=record.approve,
        unanswered=record.unanswered,
        chosen=choices(request.model, None),
        notes=[digest],
        handed_from=record.id,
    )
    try:
        await session.link.wake()
    except BaseException:
        call.around.background.start(call.sessions.delete(session))
        raise
    taken_over = f"Took over from {record.runtime} in session {record.name or record.id}."
    session.journal.notice("info", f"{taken_over} A digest of that transcript goes with the first prompt.")
    new = session.record
    source.journal.notice("info", f"Handed off to {new.runtime} in session {new.name or new.id}.")
    if request.text.strip():
        session.submit(Turn(request.text))
    return HandedOff(source_id=record.id, session=session.record, digest=digest)


async def _digest(call: Call, record: Session) -> str:
    """A session that itself took over from others has their story before its own."""
    line = [record]
    while earlier := call.sessions.by_id.get(line[0].handed_from or ""):
        if earlier.record.created_at >= line[0].created_at:  # Its id has been used again.
            break
        line.insert(0, earlier.record)
    digest = Digest()
    for session in line:
        async for blocks in _pages(call, session):
            digest.add(blocks)
    if digest.is_empty:
        raise ForedeckError(Code.VALIDATION, f"{record.label} has no conversation to hand off yet.", field="session")
    is_first_digest = record.handed_from and not record.has_context
    return digest.text([session.runtime for session in line], record.notes[1:] if is_first_digest else record.notes)


async def _pages(call: Call, record: Session) -> AsyncIterator[list[Block]]:
    """Each is a short job, so events are committed in between."""
    await call.around.log.flush()
    for start in range(0, record.blocks, _PAGE):
        blocks = await call.around.database.run(queries.blocks, record.id, start, min(start + _PAGE, record.blocks))
        call.sessions.get(record.id)  # If it has been deleted meanwhile, the rest must not pass for the whole.
        yield blocks
