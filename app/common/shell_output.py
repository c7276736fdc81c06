"""What a command printed, as a prompt."""

import re

from ...backend.commands.turns import PromptSession

_MOST = 30_000


def output_prompt(command: str, state: str, output: str, note: str = "") -> PromptSession:
    """The end of a long output is what says how it went. No `@` in it attaches a file."""
    if len(output) > _MOST:
        output = "[… the start is left out]\n" + (output[-_MOST:].partition("\n")[2] or output[-_MOST:])
    shown = f"$ {command}\n{output}".rstrip()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", shown))])
    report = f"I ran this in a terminal ({state}):\n\n{fence}\n{shown}\n{fence}"
    return PromptSession(text=f"{note}\n\n{report}" if note else report, mentions=False, no_wait=True)
