import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend.model.safe_text import one_line, output_text, visible


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_no_control_character_gets_through(text):
    for shown, kept in ((visible(text), "\n\t"), (output_text(text), "\n\t"), (one_line(text), "")):
        assert not [c for c in shown if unicodedata.category(c) == "Cc" and c not in kept]


def test_what_is_hidden_is_shown_and_the_rest_is_left_alone():
    assert visible("\x1b]52;c;x\x07 a\u202eb [b] 日本語 👩‍💻\r\n") == "␛]52;c;x␇ a<U+202E>b [b] 日本語 👩‍💻\n"


def test_a_programs_output_reads_as_it_ended_up():
    assert output_text("\x1b[32mok\x1b[0m\r\n10%\r100%\n") == "ok\n100%\n"
