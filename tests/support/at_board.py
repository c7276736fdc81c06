"""For the dashboard's Board tab: the keys by which a person does each thing, and a board to look at."""

from datetime import timedelta

from foredeck.backend.board.location import init_board, open_board
from foredeck.backend.board.store import Step
from foredeck.backend.model.base import now
from foredeck.backend.model.board import Task, Work, Worker


async def add_task(me, sentence, **fields):
    await me.press("n")
    await me.paste(sentence)
    await me.press("tab")
    await me.dialog("New task")
    for label, text in fields.items():
        await me.fill(label, text)
    await me.press("enter")
    await me.see_no("New task")


async def start_worker(me, agent, role, *, allow_edits=False):
    await me.press("w")
    await me.dialog("Start a worker")
    await me.paste(agent)
    await me.fill("Role", role)
    if allow_edits:
        await me.go_to_field("Approve")
        await me.press("enter", "down", "enter")
    await me.press("ctrl+s")
    await me.see("Started the worker")


async def merge_next(me):
    """The first task in review, at a width at which the columns are stacked. Its id."""
    id = (await me.see(r"Review \d+ ─+ *│\n│.! (\d+) "))[1]
    await me.press("home", "m")
    await me.dialog(f"Merge task {id}")
    await me.press("y")
    await me.see(f"✓ {id} ")
    return id


async def fill_board(caller, folders, at, working, waiting):
    """A busy afternoon as of `at`. Two of its tasks are in the sessions `working` and `waiting`."""

    def by(worker, status, **work):
        return {"agent": worker, "role": roles[worker], "status": status, "work": Work(base="main", **work)}

    roles = {"claude": "coder", "codex": "docs", "gemini": "coder"}
    said = (
        "Reset links are now **signed**, and last an hour.\n\n- `tokens.py` makes and checks them\n- 6 new tests pass"
    )
    tasks = [
        ("Add a users table", 190, by("claude", "done", branch="foredeck/task-1", merged="4be1c09a77")),
        ("Hash passwords with argon2", 95, by("gemini", "done", branch="foredeck/task-2", merged="91d3f5e2c0")),
        (
            "Sign the password reset links",
            4,
            by("claude", "done", branch="foredeck/task-3-sign-links") | {"result": said, "check": "make test"},
        ),
        (
            "Upgrade to Django 6",
            31,
            by("gemini", "failed") | {"last_error": "The check still fails: 2 tests in test_cart.py"},
        ),
        ("Document the orders API", 2, by("codex", "doing", session=working)),
        ("Start a changelog", 1, by("claude", "doing", session=waiting)),
        ("Send the reset email", 26, {"role": "coder", "priority": "high", "after": ["3"]}),
        ("Limit login attempts to five a minute", 24, {"role": "coder"}),
        ("Drop the old middleware", 22, {"after": ["4"]}),
        ("Translate the help pages", 9, {"role": "docs", "priority": "low"}),
    ]
    await init_board(None, caller, folders)
    async with open_board(None, caller, folders) as board:
        for id, (text, minutes, fields) in enumerate(tasks, 1):
            times = {"created_at": at - timedelta(minutes=minutes + 9), "updated_at": at - timedelta(minutes=minutes)}
            board.store.add(Step(Task(id=str(id), description=text, **times, **fields)))
        for name, role in roles.items():
            board.store.put_worker(Worker(id=name, agent=name, team=name, capabilities=[role], heartbeat_at=now()))
