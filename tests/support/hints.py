import shlex

from foredeck.app.common.parsing import read_words
from foredeck.backend.commands.base import build
from foredeck.backend.commands.table import COMMANDS


def suggested(hint):
    """The hint's command, as a request."""
    words = shlex.split(hint.suggested_command)[1:]
    length = max(count for count in range(len(words) + 1) if " ".join(words[:count]) in COMMANDS)
    command = COMMANDS[" ".join(words[:length])]
    return build(command, read_words(command, words[length:]))
