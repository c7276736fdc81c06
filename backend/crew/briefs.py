"""What an agent is told about its task."""

from collections.abc import Sequence

from ..model.board import Message, Task
from ..model.crew import LEAD, Team
from ..model.phrases import headline, some

_LONGEST_QUOTE = 2000
_MOST_QUOTED = 10


def brief(
    task: Task, worker: str, team: Team | None, earlier: Sequence[Task], messages: Sequence[Message], *, plans: bool
) -> str:
    """Each try gets all of it: its agent may be another, or have lost its context."""
    comments = task.work.comments if task.work else []
    parts = [
        task.description.strip(),
        "---",
        _planning(task, team) if team and plans else _working(task),
        task.check and f"It is done only when this command passes. Foredeck runs it after your turn:\n{task.check}",
        *(
            f'It follows task {done.id}, "{headline(done.description)}", which reported:\n{_cut(done.result or "")}'
            for done in earlier[:_MOST_QUOTED]
        ),
        team and _company(worker, team),
        *(f"A message from {message.sender}:\n{_cut(message.text)}" for message in messages[-_MOST_QUOTED:]),
        task.last_error and f"An earlier try ended like this, and what it did is still here:\n{_cut(task.last_error)}",
        "Your work has been reviewed. Address each comment. Line numbers may have moved since." * bool(comments),
        *comments,
    ]
    return "\n\n".join(part for part in parts if part)


def conflicts(files: Sequence[str]) -> str:
    return (
        f"Newer work was merged into this branch, and it conflicts in: {some(files, 50)}. Edit those files to "
        "keep what both sides meant, and leave no conflict marker. Foredeck concludes the merge."
    )


def failed_check(command: str, status: int | None, output: str) -> str:
    ending = f"ended with {status}" if status is not None else "ran too long and was stopped"
    return f"The task's check {ending}. Mend the cause, not the check.\n\n$ {command}\n{output}"


def _working(task: Task) -> str:
    return (
        f"That is task {task.id} of a Foredeck board. You work in a git worktree, on a branch for this task alone. "
        "Stay on it and do not push: Foredeck commits what you leave, and a person reviews it. End with a short "
        "account of what you did."
    )


def _planning(task: Task, team: Team) -> str:
    roles = dict.fromkeys(role for member in team.members for role in member.roles if role != LEAD)
    return (
        f"That is a goal, task {task.id} of a Foredeck board, and you lead the team. Change no files. Read what you "
        "need, see with task_list which tasks exist already, and split the rest of the goal with task_create into "
        "tasks that can each be reviewed and merged alone. Whoever takes one sees only its description. Use `after` "
        "where one needs another's work. End with your plan in a few lines."
    ) + f" The roles that a task can ask for: {', '.join(roles)}." * bool(roles)


def _company(worker: str, team: Team) -> str:
    others = [f"{m.id} ({', '.join(m.roles)})" for m in team.members if m.id != worker]
    return f"You are {worker} in the team {team.id}." + (
        f" The others are {', '.join(others)}. The tools task_list and task_show read the board, team_send writes "
        "to them, and team_messages has what they wrote to you."
    ) * bool(others)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
