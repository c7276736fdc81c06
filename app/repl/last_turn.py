"""`/diff`"""

from rich.text import Text

from ...backend.adapter.base import Backend
from ...backend.commands.sessions import ShowSession
from ...backend.errors import Code, ForedeckError
from ...backend.model.blocks import Block, ToolBlock
from ...backend.model.sessions import Session
from ...themes.palette import Palette
from ...widgets.drawing.blocks import block_lines
from .painter import Drawing


async def diff_drawing(backend: Backend, session: Session | None, palette: Palette) -> Drawing:
    if not session:
        raise ForedeckError(Code.SESSION_NOT_FOUND, "There is no session on screen.", suggested_command="/switch")
    edits = [block for block in await _blocks(backend, session.id) if isinstance(block, ToolBlock) and block.call.diffs]

    def draw(width: int) -> list[Text]:
        alone = (block.model_copy(update={"text": ""}) for block in edits)
        lines = [line for block in alone for line in block_lines(block, width, palette, opened=True)]
        return lines or [Text("No tool call of the last turn has a diff.", palette.style("quiet"))]

    return draw


async def _blocks(backend: Backend, session_id: str) -> list[Block]:
    blocks = (await backend.call(ShowSession(session=session_id))).blocks
    while blocks and blocks[0].id and blocks[0].turn == blocks[-1].turn:
        blocks[:0] = (await backend.call(ShowSession(session=session_id, before=blocks[0].id, limit=1000))).blocks
    return [block for block in blocks if block.turn == blocks[-1].turn]
