import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend.model.safe_text import one_line
from foredeck.backend.model.terminals import Pointed, Typed
from foredeck.backend.terminals.emulator import SCROLLBACK_ROWS, Emulator


def fed(text, rows=4, cols=20, replies=None):
    emulator = Emulator(rows, cols, ([] if replies is None else replies).append, dark=True)
    emulator.feed(text.encode())
    return emulator


def plain(screen):
    return ["".join(text for text, _ in line) for line in screen.lines.values()]


def test_cells_keep_their_styles_and_gaps_have_none():
    screen = fed(
        "\x1b[1;31mab\x1b[0m漢e\u0301\r\n\x1b[41mx\x1b[2Cy\r\n\x1b[48;2;1;2;3m\x1b[K\n\x1b[44m\x1b[2X"
    ).screen()
    assert screen.lines == {
        0: (("ab", "bold color(1)"), ("漢e\u0301", "")),
        1: (("x", "on color(1)"), ("  ", ""), ("y", "on color(1)")),
        2: ((" " * 20, "on #010203"),),
        3: (("  ", "on color(4)"),),
    }
    assert screen.cursor == (0, 3)


def test_queries_are_answered_but_not_for_the_clipboard_or_the_title():
    fed("ab\x1b[6n\x1b[18t\x1b]11;?\x07\x1b]2;rm -r\x07\x1b[21t\x1b]52;c;?\x07", replies=(replies := []))
    assert replies == [b"\x1b[1;3R", b"\x1b[8;4;20t", b"\x1b]11;rgb:0000/0000/0000\x07"]


PIECES = [
    "\x1b",
    "[",
    "]",
    "\x07",
    "\x9b",
    "\x7f",
    "\u202e",
    "52;c;",
    "?1049h",
    "31m",
    "2J",
    "L",
    "漢",
    "a",
    "\n",
    "\r",
]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=8))
def test_a_screen_that_was_followed_equals_one_read_afresh_and_has_no_control(parts):
    followed = fed("")
    for part in parts:
        followed.feed(part.encode())
        followed.screen()
        followed.rows_from(0, 2)
    assert followed.screen() == fed("".join(parts)).screen()
    assert all(line == one_line(line) for line in plain(followed.screen()) + followed.text().split("\n"))


def test_scrollback_is_bounded_and_can_be_read_by_rows():
    assert plain(fed("".join(f"{n}\r\n" for n in range(10))).rows_from(2, 7)) == list("2345678")
    emulator = fed("".join(f"{n}\r\n" for n in range(5 * SCROLLBACK_ROWS)), cols=120)
    assert 0.9 * SCROLLBACK_ROWS < emulator.screen().scrollback < 1.1 * SCROLLBACK_ROWS
    assert emulator.text().endswith(f"\n{5 * SCROLLBACK_ROWS - 1}")


def test_a_reader_gets_each_finished_line_once_and_is_told_of_a_gap():
    read = (emulator := fed("one\r\n\r\n" + "w" * 30)).reader()
    assert read(False) == "one\n\n"
    emulator.feed(b"\r\n\r\n10%\r99%")
    assert (read(False), read(False)) == ("w" * 30 + "\n\n", "")
    emulator.feed(b"\x1b[?1049hfull screen\r\n")
    assert read(False) == ""
    emulator.feed(b"\x1b[?1049l\r\n")
    assert read(False) == "99%\n"
    emulator.feed(b"x\r\n" * 5 * SCROLLBACK_ROWS + b"end")
    assert (rest := read(True)).startswith("[…") and rest.endswith("x\nend\n")


@pytest.mark.parametrize(
    ("modes", "key", "sent"),
    [
        ("", "up", b"\x1b[A"),
        ("\x1b[?1h", "up", b"\x1bOA"),
        ("", "Ctrl+C", b"\x03"),
        ("", "ctrl+]", b"\x1d"),
        ("", "ctrl+space", b"\x00"),
        ("", "alt+b", b"\x1bb"),
        ("", "alt+shift+b", b"\x1bB"),
        ("", "shift+tab", b"\x1b[Z"),
        ("", "backspace", b"\x7f"),
        ("", "+", b"+"),
        ("\x1b[>1u", "escape", b"\x1b[27u"),
        ("", "hyper+x", None),
        ("", "", None),
    ],
)
def test_keys_follow_the_programs_modes(modes, key, sent):
    assert fed(modes).encode(Typed(kind="key", text=key)) == sent


def test_a_paste_cannot_end_its_own_brackets():
    paste = Typed(kind="paste", text="a\r\nb\x1b[201~\x03\n")
    assert fed("\x1b[?2004h").encode(paste) == b"\x1b[200~a\rb[201~\r\x1b[201~"
    assert fed("").encode(paste) == b"a\rb[201~\r"


def test_the_mouse_is_reported_only_as_the_program_asked():
    press, drag, wheel = (Pointed(kind=k, button=b, x=4, y=1) for k, b in (("press", 1), ("motion", 1), ("press", 4)))
    assert fed("").encode(press) == b""
    clicks, drags = fed("\x1b[?1000;1006h"), fed("\x1b[?1002;1006h")
    assert [clicks.encode(event) for event in (press, drag, wheel)] == [b"\x1b[<0;5;2M", b"", b"\x1b[<64;5;2M"]
    assert drags.encode(drag) == b"\x1b[<32;5;2M"
