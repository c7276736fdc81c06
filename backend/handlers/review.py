"""Line comments, made into one prompt that quotes the code that each is about."""

import os

from ..background import finish_in_thread
from ..checkpoints import steps
from ..checkpoints.history import History
from ..checkpoints.shadow import Shadow
from ..commands.review import Review
from ..commands.turns import PromptSession, Sent
from ..errors import Code, ForedeckError
from ..model.comments import Comment
from ..paths import shorten, shown
from ..workspace.diffs import split_lines
from .call import Call, at_store
from .turns import prompt

_OPENING = "I have reviewed your changes. Please address each comment. Line numbers may have moved since."
_LONGEST_QUOTE = 500


@at_store.of(Review)
async def review(request: Review, call: Call) -> Sent:
    comments, record = [Comment.read(written) for written in request.comment], call.session(request.session).record
    async with call.around.checkpoints.shadow(record.workspace) as shadow:
        history = History(await call.around.database.run(steps.of_session, record.id))
        quoted = await finish_in_thread(lambda: [_quoted(comment, history, shadow) for comment in comments])
    text = "\n\n".join([_OPENING, *quoted])
    return await prompt(
        PromptSession(session=record.id, text=text, no_wait=request.no_wait, timeout=request.timeout), call
    )


def _quoted(comment: Comment, history: History, shadow: Shadow) -> str:
    path = shorten(os.path.normpath(os.path.join(shadow.workspace, comment.path)), shadow.workspace)
    turns = [history.turn(comment.turn)] if comment.turn else reversed(history.turns)
    if not (change := next((c for step in turns for c in step.changes if shown(c.path) == path), None)):
        which = f"Turn {comment.turn} did not change" if comment.turn else "No turn has changed"
        raise _invalid(f"{which} {path}.")
    version = change.old if comment.line < 0 else change.new
    return quote(comment, path, shadow.read([version])[version.blob] if version else b"", "that turn")


def quote(comment: Comment, path: str, content: bytes, work: str, command: str = "session changes") -> str:
    """`content` is the version of the file whose lines the comment counts, and `command` is what shows the work."""
    if not comment.line:
        return f"{path}:\n{comment.text.strip()}"
    is_removed, number = comment.line < 0, abs(comment.line)
    lines = [] if b"\0" in content else split_lines(content.decode(errors="replace"))
    if number > len(lines):
        raise _invalid(f"{path} had no line {number} {'before' if is_removed else 'after'} {work}.", command)
    code = lines[number - 1].rstrip("\r\n")
    code = code[:_LONGEST_QUOTE] + "…" * (len(code) > _LONGEST_QUOTE)
    return f"{path}, line {number}{', which you removed' * is_removed}:\n> {code}\n{comment.text.strip()}"


def _invalid(message: str, command: str = "session changes") -> ForedeckError:
    return ForedeckError(Code.VALIDATION, message, field="comment", suggested_command=f"foredeck {command}")
