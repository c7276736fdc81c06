import asyncio

from ..board.location import vault_powers
from ..commands.trust import TrustWorkspace, WorkspaceTrust
from ..runtimes.trust import digest_of
from .call import Call, at_store


@at_store.of(TrustWorkspace)
async def trust_workspace(request: TrustWorkspace, call: Call) -> WorkspaceTrust:
    trust, workspace = call.around.trust, call.workspace(request.workspace)
    home = call.sessions.home_of(workspace)
    if request.revoke:
        await asyncio.to_thread(trust.revoke, home)
    files = await asyncio.to_thread(trust.untrusted, workspace, home)
    files += await asyncio.to_thread(lambda: [f for f in vault_powers(workspace) if not trust.has_agreed(f.digest)])
    if agreed := request.yes and not request.revoke and request.seen in (None, digest_of(files)):
        await asyncio.to_thread(trust.agree, home, files)
    return WorkspaceTrust(workspace=workspace, trusted=agreed or not files, files=files, digest=digest_of(files))
