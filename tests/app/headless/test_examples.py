"""Every command line that the manual, the built-in skills or a message shows is one that Foredeck takes."""

import re
import shlex
from pathlib import Path

from foredeck.app.headless.invocation import Invocation
from foredeck.backend.commands.base import build, parameters
from foredeck.backend.errors import Code, ForedeckError

ROOT = Path(__file__).parents[3]
UNKNOWN = "UNKNOWN"
"""It stands for a part that is filled in at run time."""


def fault(line, *, whole):
    """A line that is not `whole` may name a command without its fields, or hold placeholders for them."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words = list(lexer)
    words = words[: next((n for n, word in enumerate(words) if set(word) <= set("|<>&;)") and word), len(words))]
    invocation = Invocation(words)
    try:
        invocation.check_path()
        if invocation.wants_help:
            return None
        fields = invocation.parse()[1]
        texts = {
            p.name: " ".join(fields[p.name]) for p in parameters(invocation.command) if p.words and p.name in fields
        }
        if whole and "$" not in line and "-" not in words:
            build(invocation.command, fields | texts)
    except ForedeckError as error:
        from_stdin = error.code == Code.MISSING_INPUT and "<<" in line
        return None if from_stdin or (not whole and "requires an argument" in error.message) else error.message
    return None


def test_the_examples_of_the_manual_parse():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("backend/library/builtin/*/SKILL.md")]
    found = []
    for page in (page for page in pages if page.name != "commands.md"):  # That one is generated.
        text = page.read_text().replace("\\\n", " ").replace('"$FOREDECK_HELPER_BIN"', "foredeck")
        for block in re.findall(r"^```(?:sh|bash)\n(.*?)^```", text, re.M | re.S):
            found += [(line, True) for line in re.findall(r"(?:^ *|\| |\$\()foredeck (.*)", block, re.M)]
        found += [(line, False) for line in re.findall(r"`foredeck ([^`\n]+)`", text)]
    assert len(found) > 150
    faults = {line: why for line, whole in found if "..." not in line and (why := fault(line, whole=whole))}
    assert faults == {}


def test_the_commands_that_messages_suggest_parse():
    found = set()
    for path in (*ROOT.glob("app/**/*.py"), *ROOT.glob("backend/**/*.py")):
        if "foredeck " not in (source := path.read_text()):
            continue
        for literal in re.findall(r'f?"[^"\n]*\bforedeck [^"\n]*"', source):
            text = re.sub(r"\{[^{}]*\}", UNKNOWN, literal.removeprefix("f")[1:-1])
            found |= set(re.findall(r"`foredeck ([a-z-][^`]*)`", text) or re.findall(r"^foredeck ([a-z].*)", text))
    assert len(found) > 80
    faults = {line: why for line in found if (why := fault(line, whole=False))}
    assert {line: why for line, why in faults.items() if UNKNOWN not in why} == {}
