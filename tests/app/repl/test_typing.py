import os
import re
import subprocess
import sys
from pathlib import Path

from support.deck import puppet


def prompts(deck):
    return [sent["prompt"][0]["text"] for sent in deck.received("session/prompt")]


def test_the_prompt_needs_none_of_the_slow_imports_and_the_rest_needs_no_textual():
    code = """if True:
        import sys, foredeck.app.launcher.main, foredeck.app.repl.start, foredeck.app.repl.keys
        print(sorted({"pydantic", "httpx", "rich", "click", "textual"} & sys.modules.keys()))
        import foredeck.app.repl.interactive, foredeck.app.repl.piped
        print("textual" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["[]", "False"]


def test_a_draft_survives_streaming_and_the_last_text_is_flushed_on_leaving(deck, start):
    repl = start()
    repl.enter("drip 150 0.005 ; say the end of it ; gate never")
    repl.wait_for("w3 ")
    for key in "my next thought":
        repl.type(key)
    repl.wait_for(r"w149\s+the\s+end\s+of\s+it\n\n❯ my next thought\n")
    repl.type("\x15")
    repl.leave()
    shown = repl.everything()
    assert re.findall(r"\bw\d+", shown) == [f"w{number}" for number in range(150)]
    assert re.search(
        rf"of\s+it\n\nThe session keeps running. To come back: foredeck repl --session {repl.session}", shown
    )
    assert "my next" not in shown and "Message" not in shown
    assert deck.json("session", "list")[0]["state"] == "working"


def test_a_long_paste_and_cjk_are_kept_whole_and_wait_for_enter(deck, start):
    text = "\n".join(f"    {number}\t日本語のテキスト" for number in range(500))
    repl = start()
    repl.paste(text.replace("\n", "\r\n"))
    repl.type("、你好")
    repl.wait_for(r"499 +日本語のテキスト、你好\n +500 lines")
    assert deck.json("session", "list")[0]["turns"] == 0
    repl.enter("")
    repl.finish()
    assert prompts(deck) == [text + "、你好"]
    assert b"\x1b[?2004l" not in repl.raw  # Printing never opens a gap in which a paste would arrive as keys.


def test_a_huge_line_is_shown_in_part_and_sent_whole(deck, start):
    repl = start()
    repl.paste(text := "think " + "word " * 5000)
    repl.type("end\x01\x1bf!")
    repl.wait_for("❯ think! word")
    repl.type("\x7f\x05.")
    repl.wait_for(r"e\s*n\s*d\s*\.\n")
    repl.enter("")
    repl.finish()
    assert prompts(deck) == [text + "end."]


def test_several_lines_by_key_backslash_or_editor(deck, start, editor):
    repl = start(env=editor("printf ' and edited\\r\\n' >> \"$1\""))
    repl.type("one\ntwo\x1b\rthree\\\rfour\x18\x05")
    repl.wait_for("four and edited")
    repl.enter("")
    repl.finish()
    assert prompts(deck) == ["one\ntwo\nthree\nfour and edited"]


def test_history_is_recalled_searched_and_suggested_in_the_next_repl(deck, start):
    first = start()
    for line in ("say apples and pears", " say a secret", "/mode", "say plums"):
        first.enter(line)
    first.leave()
    repl = start("--agent", puppet())
    repl.wait_for("· idle")
    repl.type("\x1b[A\x1b[A\x1b[A")
    repl.wait_for("❯ say apples and pears\n")
    repl.type("\x03")
    repl.wait_for("❯ Message")
    repl.type("\x12PLU")
    repl.wait_for("❯ say plums\n +search history: PLU")
    repl.type("\r\x03")
    repl.wait_for("❯ Message")
    repl.type("say ap")
    repl.wait_for("❯ say apples and pears\n")
    repl.type("\x1b[C!\r")
    repl.finish()
    assert prompts(deck)[-1] == "say apples and pears!"


def test_vi_keys(deck, start):
    deck.settings(editing_mode="vi")
    repl = start()
    repl.type("drop say kept\x1b0dw")
    repl.wait_for("❯ say kept\n")
    repl.type("\rsay more\r")
    repl.finish(2)
    assert prompts(deck) == ["say kept", "say more"]


def test_commands_flags_values_and_files_complete_with_help_beside_them(deck, start):
    (deck.workspace / "release notes.md").write_text("Shipped")
    repl = start()
    for typed, offered in (
        ("/app", r"/approve +Allow what a proposal asks for"),
        ("/comp", r"/compact +Shorten the context"),
        ("/reject --r", r"--reason +What to tell the agent"),
        ("/model #\x7f", r"small +Small\n +large +Large"),
    ):
        repl.type(typed)
        repl.wait_for(offered)
        repl.type("\x15")
        repl.wait_for("❯ Message.*\n.*idle")
    repl.type("/model ")
    repl.wait_for("large +Large")
    repl.type("\t\t\r\r")
    repl.wait_for("idle .* large")
    repl.type("say see @rlsnt\t")
    repl.wait_for('❯ say see @"release notes.md"')
    repl.enter("")
    repl.finish()
    assert deck.received("session/prompt")[0]["prompt"][1]["resource"]["text"] == "Shipped"


def test_ctrl_c_cancels_the_turn_and_keeps_the_draft_and_then_clears_the_line(deck, start):
    repl = start()
    repl.enter("say begun ; gate never")
    repl.enter("say second")
    repl.wait_for("begun\n○ queued 2: say second")
    repl.type("half a thought\x03")
    repl.wait_for(r"(?s)! cancelled.*second.*✓ completed.*❯ half a thought\n +· idle")
    repl.type("\x03")
    repl.wait_for("❯ Message")
    repl.type("\x03")
    repl.wait_for("Nothing is running. Ctrl\\+D leaves")


def test_bytes_that_are_not_utf8_do_no_harm(deck, start):
    repl = start()
    os.write(repl._fd, b"say caf\xe9 @\xff ok\r")
    repl.finish()
    assert prompts(deck) == ["say caf? @? ok"]


def test_a_secret_is_asked_for_without_echo_and_one_that_is_typed_out_leaves_no_trace(start, deck):
    repl = start()
    repl.enter("/config providers create openai --api-key - ")
    repl.wait_for("It is not shown")
    repl.type("sk-asked-marker")
    repl.wait_for("•{15}")
    repl.enter("")
    repl.wait_for("key +stored")
    repl.enter("/config providers create gemini --api-key sk-typed-marker")
    repl.wait_for("(?s)--api-key •••.*platform +gemini")
    assert "marker" not in repl.everything() + Path(deck.folders.state, "repl-history.jsonl").read_text()
    assert [provider["api_key"]["chars"] for provider in deck.json("config", "providers", "list")] == [15, 15]
