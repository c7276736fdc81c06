import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.themes.palette import load_palette
from foredeck.widgets.drawing.markdown import MarkdownFlow, markdown_lines, split_markdown
from foredeck.widgets.drawing.parts import PART_SIZE, Drawn

from ..samples import DARK, HOSTILE, HOSTILE_SHOWN, MARKDOWN

BITS = [
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    "```",
    "```py\n",
    "~~~",
    "````",
    "  ",
    "    ",
    "\t",
    "# ",
    "- ",
    "1. ",
    "> ",
    "word",
]
BITS += ["| a | b |\n", "|---|---|\n", "---", "**", "`", "日本語", "👩‍💻", "<T>", "[x](y)"]
LONG_BITS = ["many words " * 500, "line\n" * 400, "| 1 | 2 |\n" * 500]
texts = st.lists(st.sampled_from(BITS), max_size=40).map("".join)
long_texts = st.lists(st.sampled_from(BITS + LONG_BITS), max_size=16).map("".join)
HUGE = {
    "fence": "```python\n" + "".join(f"w{n} = call(1)\n" for n in range(5000)),
    "fence in a list": "1. Run:\n   ```\n" + "".join(f"   w{n} # no heading\n" for n in range(3000)),
    "paragraph": " ".join(f"w{n}" for n in range(20_000)),
    "list": "".join(f"- w{n}\n  - under it\n" for n in range(2000)),
    "table": "| a | b |\n|--|--|\n" + "".join(f"| w{n} | x |\n" for n in range(2000)),
    "quote": "".join(f"> w{n}\n" for n in range(3000)),
}


def plain(text, width=60, palette=DARK):
    return [line.plain.rstrip() for line in markdown_lines(text, width, palette)]


@given(texts)
def test_as_a_text_grows_only_its_last_piece_changes(text):
    pieces = split_markdown(text)
    assert "".join(pieces) == text
    for length in range(len(text)):
        settled = split_markdown(text[:length])[:-1]
        assert settled == pieces[: len(settled)]


@given(long_texts, st.integers(97, 2000))
def test_a_streamed_text_has_the_same_parts_as_a_whole_one(text, step):
    flow = MarkdownFlow()
    for length in range(0, len(text), step):
        flow.grow(text[:length])
    assert [part.source for part in flow.grow(text)] == [part.source for part in MarkdownFlow().grow(text)]


@given(texts, st.integers(16, 90))
def test_no_line_is_wider_than_asked(text, width):
    assert all(line.cell_len <= width for line in markdown_lines(text, width, DARK))


def test_pieces_end_at_blank_lines_but_not_within_a_fence_or_an_item():
    pieces = ["One\n\n", "```\na\n\nb\n```\n", "- item\n\n  more\n\n", "Two"]
    assert split_markdown("".join(pieces)) == pieces


@pytest.mark.parametrize("kind", HUGE)
def test_one_huge_piece_is_drawn_whole_in_small_parts_that_growth_leaves_alone(kind):
    text, flow = HUGE[kind], MarkdownFlow()
    before, after = flow.grow(text[:-20]), flow.grow(text)
    assert after[: len(before) - 1] == before[:-1]
    assert max(len(part.source) for part in after) < 7 * PART_SIZE
    drawn = "\n".join(line.plain for line in Drawn(after, 80, DARK))
    assert re.findall(r"w\d+", drawn) == re.findall(r"w\d+", text)
    assert "```" not in drawn
    assert drawn.count("# no heading") == text.count("# no heading")


def test_a_text_that_goes_on_from_another_stays_in_its_fence():
    first = MarkdownFlow()
    first.grow("```\ncode\n")
    lines = Drawn(MarkdownFlow(after=first).grow("# comment\n```\n**Done**"), 40, DARK)
    assert [line.plain.strip() for line in lines] == ["# comment", "", "Done"]


@pytest.mark.parametrize("end", ["", "\n", "\n`", "\n``", "\n```"])
def test_an_unclosed_fence_is_code_already(end):
    (line,) = markdown_lines("```python\nreturn **x**" + end, 40, DARK)
    assert line.plain.strip() == "return **x**"
    assert any(DARK.keyword in span.style for span in line.spans)


@pytest.mark.parametrize(
    "text",
    ["Vec<T> and <div>x</div>", "<!-- note -->", "<script>", "[1]: https://example.org", "Call __init__ now", "a | b"],
)
def test_what_only_looks_like_markup_is_kept(text):
    assert plain(text) == [text]


def test_a_link_shows_where_it_leads_and_is_no_hyperlink():
    (line,) = markdown_lines("[bank.example](https://xn--e1a.example/a) <https://b.example>", 80, DARK)
    assert line.plain == "bank.example (https://xn--e1a.example/a) https://b.example"
    assert not any("link" in span.style for span in line.spans)


@pytest.mark.parametrize("around", ["{}", "# {}", "`{}`", "```\n{}\n```", "| {} |\n|-|", "> - {}"])
def test_control_characters_are_shown_as_symbols(around):
    assert HOSTILE_SHOWN in "".join(plain(around.format(HOSTILE), 100))


def test_an_entity_cannot_reorder_text():
    assert plain("a&#x202e;b") == ["a<U+202E>b"]


def test_a_table_wraps_its_cells_and_then_becomes_records():
    table = "| Name | Meaning |\n|--|--|\n| alpha | the first letter of all |\n"
    assert plain(table, 24) == [
        "Name  │ Meaning",
        "──────┼─────────────────",
        "alpha │ the first letter",
        "      │ of all",
    ]
    assert plain(table, 14) == ["Name: alpha", "Meaning: the", "first letter", "of all"]


def test_a_cell_without_a_heading_is_not_dropped():
    assert "lost" in "".join(plain("| a |\n|--|\n| kept | lost |"))


def test_crlf_draws_the_same():
    assert plain(MARKDOWN.replace("\n", "\r\n")) == plain(MARKDOWN)


def test_without_colour_code_is_still_told_from_prose():
    assert plain("Run `ls`\n```\nls\n```", palette=load_palette("dark", "", {"NO_COLOR": "1"})) == [
        "Run `ls`",
        "",
        "│ ls",
    ]
