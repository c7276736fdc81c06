"""Search results and files, in a few words."""

from rich.cells import cell_len
from rich.text import Text

from ...backend.model.safe_text import one_line
from ...backend.model.search import Excerpt


def excerpt_text(excerpt: Excerpt, style: str, width: int = 0) -> Text:
    """On one line, with the match in the style. With a `width`, the match stays in view."""
    before, match, after = map(one_line, (excerpt.before.lstrip(), excerpt.match, excerpt.after))
    room = max(width // 4, width - cell_len(match + after))
    if width and cell_len(before) > room:
        while before and cell_len(before) >= room:
            before = before[1:]
        before = "…" + before
    text = Text.assemble(before, (match, style), after)
    if width:
        text.truncate(width, overflow="ellipsis")
    return text


def file_size(size: int) -> str:
    for unit, length in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= length:
            return f"{size / length:.1f} {unit}"
    return f"{size} B"
