"""What a person does to tasks, workers and teams: the questions that go before each command, and the word after."""

import shlex
from collections.abc import Sequence

from rich.text import Text

from ....backend.commands.base import Command, R, build
from ....backend.commands.task_review import DiffTask, MergeTask, ReviseTask, TaskDiff
from ....backend.commands.tasks import CancelTask, CreateTask, EditTask, RetryTask, ShowTask
from ....backend.commands.teams import CreateTeam, StartOneWorker, StartTeam, StopTeam
from ....backend.commands.workers import ReadLog
from ....backend.errors import Code, ForedeckError
from ....backend.model.board import Card, Worker
from ....backend.model.comments import Comment
from ....backend.model.phrases import headline, some
from ....backend.model.safe_text import output_text
from ....backend.model.sessions import Choice
from ....widgets.drawing.wording import plural
from ...common.describe import describe
from ..desk import Desk
from ..forms import run_form
from .feed import BoardFeed

_NEW_TEAM = "+"


class BoardFlows:
    def __init__(self, desk: Desk, feed: BoardFeed) -> None:
        self._desk, self._feed, self._vault = desk, feed, feed.vault

    async def create(self, sentence: str) -> Card:
        return await self._add(build(CreateTask, {"description": sentence, "vault": self._vault}))

    async def create_in_form(self, sentence: str, after: Card | None = None) -> Card | None:
        fixed = {"vault": self._vault, "metadata": None}
        given = {"description": sentence or None, "after": after and shlex.quote(after.id)}
        first = ("role", "priority", "after", "check") if sentence else ()
        return await run_form(self._desk, CreateTask, self._add, "New task", given=given, fixed=fixed, first=first)

    async def edit(self, card: Card) -> None:
        async def save(request: EditTask) -> None:
            emptied = {"role": request.role or "", "check": request.check or "", "after": request.after or [""]}
            await self._tell(request.model_copy(update=emptied))

        whole = await self._desk.call(ShowTask(id=card.id, vault=self._vault))
        given = whole.model_dump(include={"description", "role", "priority", "check"}) | {
            "after": shlex.join(whole.after)
        }
        fixed = {"id": card.id, "vault": self._vault}
        await run_form(self._desk, EditTask, save, f"Edit task {card.id}", given=given, fixed=fixed)

    async def retry(self, card: Card) -> None:
        await self._tell(RetryTask(id=card.id, vault=self._vault))

    async def cancel(self, card: Card) -> None:
        run = " Its worker's run is stopped." * (card.status == "doing")
        if await self._desk.dialogs.confirm(f"Cancel {_named(card)}?\n\nYou can retry it later.{run}"):
            await self._tell(CancelTask(id=card.id, vault=self._vault))

    async def send_back(self, card: Card, comments: Sequence[Comment]) -> bool:
        along = f" with {plural(len(comments), 'comment')}. Anything to add?" if comments else ". What is to change?"
        text = await self._desk.dialogs.ask_text(f"Send task {card.id} back{along}")
        return text is not None and await self._revise(card, text, comments)

    async def merge(self, card: Card, diff: TaskDiff | None, comments: Sequence[Comment]) -> bool:
        """Whether it has left review. Only the work that the question was about is merged."""
        diff = diff or await self._desk.call(DiffTask(id=card.id, vault=self._vault))
        if diff.conflicts:
            files = some(diff.conflicts, 10)
            question = f"Task {card.id} conflicts with {diff.base} in {files}. Send it back for its agent to resolve?"
            return await self._desk.dialogs.confirm(question) and await self._revise(card, "", comments)
        added, removed = sum(file.added for file in diff.files), sum(file.removed for file in diff.files)
        size = f"{plural(len(diff.files), 'file')}, +{added} −{removed}."
        dropped = f" Your {plural(len(comments), 'unsent comment')} will be dropped." * bool(comments)
        question = f"Merge {_named(card)} into {diff.base}?\n\n{size}{dropped}"
        if not await self._desk.dialogs.confirm(question):
            return False
        return bool((await self._tell(MergeTask(id=card.id, seen=diff.version, vault=self._vault))).commit)

    async def start_worker(self, role: str = "") -> None:
        async def start(request: StartOneWorker) -> None:
            self._desk.window.notify(f"Started the worker {(await self._desk.call(request)).id}.")

        fixed = {"vault": self._vault, "workspace": None, "id": None}
        given = {"role": role and shlex.quote(role), "approve": await self._usual_approval()}
        await run_form(self._desk, StartOneWorker, start, "Start a worker", given=given, fixed=fixed)

    async def start_team(self, name: str | None = None) -> None:
        async def start(request: StartTeam) -> None:
            team = await self._desk.call(request)
            self._desk.window.notify(f"The team {team.id} is running.")

        if name := name or await self._pick_team():
            fixed = {"name": name, "vault": self._vault, "workspace": None}
            await run_form(self._desk, StartTeam, start, f"Start the team {name}, with a goal or none", fixed=fixed)

    async def stop(self, worker: Worker) -> None:
        if not worker.team:
            where = f"process {worker.pid} on {worker.host}"
            raise ForedeckError(Code.VALIDATION, f"{worker.id} was started in a shell. Press ctrl+c there ({where}).")
        who = worker.id if worker.team == worker.id else f"the whole team {worker.team}"
        if await self._desk.dialogs.confirm(
            f"Stop {who}?\n\nTasks in progress go back to pending, and keep their work."
        ):
            await self._desk.call(StopTeam(name=worker.team))
            self._desk.window.notify(f"Stopped {worker.team}.")
            self._feed.look_at_teams()

    async def read_log(self, worker: Worker) -> None:
        log = await self._desk.call(ReadLog(worker=worker.id, vault=self._vault))
        await self._desk.dialogs.read(f"The log of {worker.id}", Text(output_text(log.text).rstrip() or "Empty."))

    async def _add(self, request: CreateTask) -> Card:
        card = await self._desk.call(request)
        self._desk.window.notify(f"Added task {card.id}.")
        return card

    async def _revise(self, card: Card, text: str, comments: Sequence[Comment]) -> bool:
        written = [comment.written for comment in sorted(comments, key=lambda c: (c.path, abs(c.line)))]
        try:
            await self._tell(ReviseTask(id=card.id, text=text, comment=written, vault=self._vault))
        except ForedeckError as error:
            if error.code != Code.MISSING_INPUT:
                raise
            raise ForedeckError(error.code, "It was not sent back: say what is to change.") from None
        return True

    async def _pick_team(self) -> str | None:
        async def save(request: CreateTeam) -> str:
            team = await self._desk.call(request)
            self._feed.look_at_teams()
            return team.id

        saved = [
            Choice(id=team.id, name=team.id, description=", ".join(f"{m.roles[0]}={m.agent}" for m in team.members))
            for team in self._feed.teams
            if team.saved
        ]
        choices = [*saved, Choice(id=_NEW_TEAM, name="A new team")]
        if saved and (chosen := await self._desk.dialogs.choose("Start a team", choices)) != _NEW_TEAM:
            return chosen
        return await run_form(self._desk, CreateTeam, save, "New team", fixed={"overwrite": None})

    async def _usual_approval(self) -> str:
        await self._desk.fetch_settings()
        return self._desk.settings.current().approve

    async def _tell(self, request: Command[R]) -> R:
        result = await self._desk.call(request)
        self._desk.window.notify(describe(request, result, 0).plain)
        return result


def _named(card: Card) -> str:
    return f'task {card.id}, "{headline(card.description)}"'
