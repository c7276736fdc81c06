import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.themes.palette import built_in
from foredeck.widgets.drawing import diff as drawing
from foredeck.widgets.drawing.diff import diff_lines

from ..samples import DARK, HOSTILE, HOSTILE_SHOWN, diff

contents = st.lists(st.sampled_from(["x = 1", " ", "\t", "日本語", "'", "\r", "\x1b", "long " * 20]), max_size=4).map(
    "".join
)
patches = st.lists(st.tuples(st.sampled_from(" +-+-\\@"), contents).map("".join), max_size=60).map("\n".join)


def plain(patch, width=60):
    return [line.plain.rstrip() for line in diff_lines(diff(patch), width, DARK)[1:]]


def styled(line, style):
    return "".join(line.plain[span.start : span.end] for span in line.spans if style in span.style)


def test_lines_have_the_numbers_of_their_files():
    patch = "@@ -9,2 +9,3 @@\n a\n-b\n+c\n+d\n@@ -1200,1 +1201,1 @@\n-e\n+f\n"
    assert plain(patch) == ["   9   a", "  10 - b", "  10 + c", "  11 + d", "   ⋮", "1200 - e", "1201 + f"]


def test_when_wide_a_line_is_beside_the_one_it_replaces():
    rows = [[half.strip() for half in line.split("│")] for line in plain("@@ -1,2 +1,3 @@\n-a\n+b\n+c\n d\n", 160)]
    assert rows == [["1 - a", "1 + b"], ["", "2 + c"], ["2   d", "3   d"]]


@pytest.mark.parametrize(("theme", "style"), [("dark", DARK.added_word), ("terminal", "reverse")])
def test_only_the_changed_words_are_marked(theme, style):
    lines = diff_lines(diff("@@ -1 +1 @@\n-return old(token, 3)\n+return new(token, 3)\n"), 60, built_in(theme))
    assert styled(lines[2], style) == "new"


def test_code_is_coloured_by_its_files_name():
    assert (
        styled(diff_lines(diff("@@ -0,0 +1 @@\n+fn main() {}\n", "a/b.rs"), 60, DARK)[1], DARK.keyword).strip() == "fn"
    )


@pytest.mark.parametrize("width", [40, 160])
def test_the_end_of_a_long_line_is_never_hidden(width):
    lines = plain("@@ -1 +1 @@\n-safe\n+safe" + " " * 300 + "§" * 300 + "\n", width)
    assert "".join(lines).count("§") == 300
    assert "↪" in lines[-1]


def test_control_characters_are_shown_as_symbols():
    lines = diff_lines(diff(f"@@ -0,0 +1 @@\n+{HOSTILE}\n", HOSTILE), 100, DARK)
    assert [HOSTILE_SHOWN in line.plain for line in lines] == [True, True]


def test_line_ends_are_shown_only_where_they_differ():
    assert plain("@@ -1 +1 @@\n-a\r\n+b\r\n") == ["  1 - a", "  1 + b"]
    assert plain("@@ -1 +1 @@\n-a\r\n+a\n") == ["  1 - a␍", "  1 + a"]


def test_a_patch_that_is_only_a_part_says_so():
    assert "only the start of the patch" in diff_lines(diff(payload="/data/7"), 100, DARK)[-1].plain


@given(patches, st.sampled_from([20, 80, 141]))
def test_any_patch_fits_the_width_and_has_the_length_that_it_claims(patch, width):
    lines = diff_lines(diff(patch), width, DARK)
    assert len(lines) == sum(1 for _ in lines)
    assert all(line.cell_len <= width for line in lines)


@pytest.mark.parametrize("width", [80, 160])
def test_only_what_is_asked_for_of_a_huge_patch_is_coloured(monkeypatch, width):
    coloured = []
    monkeypatch.setattr(drawing, "highlighted", lambda code, *_: coloured.append(code) or [(code, "")])
    patch = "@@ -1,25000 +1,25000 @@\n" + "".join(f"{mark}x = {n}\n" for mark in "-+" for n in range(1, 25_001))
    lines = diff_lines(diff(patch), width, DARK)
    assert "25000 + x = 25000" in lines[-1].plain
    assert "1 - x = 1" in lines[:20][1].plain
    assert "".join(coloured).count("x") < 200
