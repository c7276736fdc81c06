"""One portion of Markdown as lines. Nothing that was written is hidden: not HTML, and not where a link leads."""

from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...backend.model.safe_text import visible
from ...themes.palette import Palette
from .grid import grid
from .lines import BLANK, Line, Run, led, wrap
from .syntax import highlighted

_NARROWEST = 12
_EMPHASIS = {"strong": "bold", "em": "italic", "s": "strike"}


class _Parser(MarkdownIt):
    """Addresses stay as they were written."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


# A definition of a reference draws as nothing, and may be in another portion than its use.
_PARSER = _Parser("js-default").disable("reference")


def draw_markdown(text: str, width: int, palette: Palette) -> list[Line]:
    return _Painter(text, palette).blocks(_PARSER.parse(visible(text)), width, "")


def code_lines(code: str, language: str, width: int, palette: Palette) -> list[Line]:
    """`code` must be safe to show already."""
    surface = palette.on("surface")
    fill = surface and f"{palette.style('foreground')} {surface}"
    edge = (" ", surface) if surface else ("│ ", palette.style("border"))
    lines = wrap(highlighted(code, language, palette), width - 2, words=False)
    return [Line(line.runs, (edge,), line.glue, fill) for line in lines]


class _Painter:
    def __init__(self, text: str, palette: Palette) -> None:
        self._text = text
        self._palette = palette

    def blocks(self, tokens: Sequence[Token], width: int, style: str, *, tight: bool = False) -> list[Line]:
        lines: list[Line] = []
        for token, inside in _siblings(tokens):
            if drawn := self._block(token, inside, width, style):
                lines += [BLANK, *drawn] if lines and not tight else drawn
        return lines

    def _block(self, token: Token, inside: Sequence[Token], width: int, style: str) -> list[Line]:
        palette = self._palette
        match token.type:
            case "heading_open":
                colour = palette.style("accent") if token.tag in ("h1", "h2") else ""
                return wrap(self._inline(inside[0], f"{style} bold {colour}"), width)
            case "fence" | "code_block":
                language = token.info.replace(",", " ").replace(":", " ").split()[:1]
                code = token.content.removesuffix("\n")
                return code_lines(code, "".join(language), width, palette) if token.content else []
            case "blockquote_open":
                bar = ("▎ " if width > _NARROWEST else "", palette.style("border"))
                return led(self.blocks(inside, width - len(bar[0]), f"{style} italic"), bar, bar)
            case "bullet_list_open" | "ordered_list_open":
                return self._list(token, inside, width, style)
            case "table_open":
                return self._table(token, inside, width, style)
            case "hr":
                return [Line(lead=[("─" * width, palette.style("border"))])]
            case _:
                return wrap(self._inline(inside[0], style), width) if inside else []

    def _list(self, token: Token, inside: Sequence[Token], width: int, style: str) -> list[Line]:
        tight = all(t.hidden for t in inside if t.type == "paragraph_open" and t.level == token.level + 2)
        lines: list[Line] = []
        for number, (_, item) in enumerate(_siblings(inside), int(token.attrs.get("start", 1))):
            mark = f"{number}. " if token.type == "ordered_list_open" else "◦ " if token.level else "• "
            margin = " " * len(mark) if width > _NARROWEST else ""
            first, *rest = self.blocks(item, width - len(margin), style, tight=tight) or [BLANK]
            bullet = (mark, self._palette.style("muted"))
            if lines and not tight:
                lines.append(BLANK)
            if not margin:
                lines += [Line([bullet]), first]
            else:
                lines += led([first], bullet) if first.lead else [first._replace(runs=[bullet, *first.runs])]
            lines += led(rest, (margin, ""))
        return lines

    def _table(self, token: Token, inside: Sequence[Token], width: int, style: str) -> list[Line]:
        rows: list[list[list[Run]]] = []
        for part in inside:
            if part.type == "tr_open":
                rows.append([])
            elif part.type == "inline":
                rows[-1].append(self._inline(part, f"{style} bold" if len(rows) == 1 else style))
        source = visible(self._text).split("\n")[slice(*token.map or (0, 0))]
        if any(row.replace("\\|", "").strip(" >").strip("|").count("|") >= len(rows[0]) for row in source):
            return wrap([("\n".join(source), style)], width)  # A table would drop the cells that have no heading.
        aligns = [str(part.attrs.get("style", "")).partition(":")[2] for part in inside if part.type == "th_open"]
        return grid(rows, aligns, width, self._palette)

    def _inline(self, inline: Token, style: str) -> list[Run]:
        palette = self._palette
        runs: list[Run] = []
        styles = [style]
        target, label_start = "", 0
        for token in inline.children or ():
            if token.markup == "__":  # From an agent this is nearly always a name, such as __init__.
                runs.append(("__", styles[-1]))
            elif token.type == "link_open":
                target, label_start = _address(token, "href"), len(runs)
                styles.append(f"{styles[-1]} underline {palette.style('accent')}")
            elif token.type == "link_close":
                styles.pop()
                if target and "".join(text for text, _ in runs[label_start:]) != target.removeprefix("mailto:"):
                    runs.append((f" ({target})", palette.style("muted")))
            elif token.nesting > 0:
                styles.append(f"{styles[-1]} {_EMPHASIS[token.tag]}")
            elif token.nesting < 0:
                styles.pop()
            elif token.type == "code_inline":
                colour = palette.style("type")
                runs.append((token.content if colour else f"`{token.content}`", f"{styles[-1]} {colour}"))
            elif token.type == "image":
                runs.append((f"[image: {token.content}]" if token.content else "[image]", styles[-1]))
                runs.append((f" ({_address(token, 'src')})", palette.style("muted")))
            else:
                runs.append(("\n" if token.type.endswith("break") else token.content, styles[-1]))
        return [(visible(text), style) for text, style in runs]  # An entity may stand for a control character.


def _address(token: Token, attribute: str) -> str:
    address, title = str(token.attrs[attribute]), token.attrs.get("title")
    if address.startswith("data:"):
        address = address.partition(",")[0]
    return f'{address} "{title}"' if title else address


def _siblings(tokens: Sequence[Token]) -> Iterator[tuple[Token, Sequence[Token]]]:
    """Each outermost token, with those between it and its closing one."""
    depth = start = 0
    for place, token in enumerate(tokens):
        if depth == 0:
            start = place
        depth += token.nesting
        if depth == 0:
            yield tokens[start], tokens[start + 1 : place]
