"""Commands that schedule prompts."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from ..model.base import Change, Model, Page
from ..model.cron import ExecutionMode, Forecast, Job, JobRun, JobSkill, Schedule, by_kind
from ..model.sessions import Approve, Unanswered
from .base import Argument, Command, DownloadFlag, Flag, Paging, Spec

GROUPS = {
    "config cron": "Send prompts on a schedule.",
    "config cron jobs": "Make, change and run scheduled jobs.",
    "config cron jobs skill": "Keep extra instructions for a job.",
    "config cron current": "Schedule prompts for the conversation that is calling.",
}

_WHEN = "Five cron fields, `every 30m`, `at 2027-03-01 09:00`, `in 2h`, or an object with a `kind`."
_NAME = Flag("What to call it."), StringConstraints(strip_whitespace=True, min_length=1, max_length=100)
_MESSAGE = Flag("The prompt to send."), StringConstraints(strip_whitespace=True, min_length=1, max_length=100_000)
_SCHEDULE = Flag(_WHEN), BeforeValidator(by_kind)

JobId = Annotated[str, Argument("A job's id or name.", "job")]
Zone = Annotated[str | None, Flag("An IANA time zone. By default the machine's."), Field(min_length=1, max_length=100)]
Current = Annotated[str, Flag("A session. By default the one that the calling agent runs in.", "session")]


class Terms(Model):
    """What may be given whenever a job is made or changed."""

    tz: Zone = None
    approve: Annotated[Approve | None, Flag("What a run may do unasked. By default, no more than reads.")] = None
    unanswered: Annotated[Unanswered | None, Flag("What becomes of everything else. By default it waits.")] = None
    timeout: Annotated[float | None, Flag("Cancel a run after this many seconds. 0 is no limit."), Field(ge=0)] = None
    grace_minutes: Annotated[
        int | None, Flag("How late a run may still start, as after a sleep. By default 60."), Field(ge=0, le=10_080)
    ] = None
    enabled: Annotated[bool | None, Flag("Follow the schedule, as a new job does.", name="--resume")] = None
    pause: Annotated[bool, Flag("Do not follow the schedule for now.")] = False
    schedule_description: Annotated[str | None, Flag("Ignored: the words are made from the schedule.")] = None


class _Essentials(Model):
    name: Annotated[str, *_NAME]
    schedule: Annotated[Schedule | str, *_SCHEDULE]
    message: Annotated[str, *_MESSAGE]


class NewJob(Terms, _Essentials):
    """The fields of the last base come first in help and in forms."""


class _NewEssentials(Model):
    job_id: JobId
    name: Annotated[str | None, *_NAME] = None
    schedule: Annotated[Schedule | str | None, *_SCHEDULE] = None
    message: Annotated[str | None, *_MESSAGE] = None


class JobChanges(Terms, _NewEssentials):
    pass


class Placing(Model):
    """Where a job runs."""

    conversation_id: Annotated[str | None, Flag("The session to prompt: its id, its name or `current`.", "session")] = (
        None
    )
    session: Annotated[str | None, Flag("Another name for --conversation-id.", "session")] = None
    execution_mode: Annotated[ExecutionMode | None, Flag("Prompt that session, or a new one for each run.")] = None
    agent: Annotated[str | None, Flag("The agent of its new sessions.", "agent")] = None
    workspace: Annotated[str | None, Flag("The folder of its new sessions. By default this one.", "path")] = None
    runtime: Annotated[str | None, Flag("Which of a named agent's runtimes they use.", "runtime")] = None
    shared_home: Annotated[bool | None, Flag("They use your own home and login, not the agent's boundary.")] = None
    yes: DownloadFlag = False


class ListJobs(Command[Page[Job]], Paging):
    """List the jobs, with the next to run first."""

    spec = Spec("config cron jobs list", ("config cron jobs list",), agents=True, urgent=True, short="schedule list")
    conversation_id: Annotated[str | None, Flag("Only those that prompt this session.", "session")] = None


class GetJob(Command[Job]):
    """Show a job, its next runs and its last."""

    spec = Spec(
        "config cron jobs get", ("config cron jobs get tests",), agents=True, urgent=True, short="schedule show"
    )
    job_id: JobId


class CreateJob(Command[Change[Job]], Placing, NewJob):
    """Schedule a prompt.

    With a session, each run prompts it. Without one, each run starts a new session of --agent in --workspace.
    """

    spec = Spec(
        "config cron jobs create",
        (
            "config cron jobs create --name tests --schedule '0 9 * * 1-5' --message 'Run the tests' --agent claude",
            "config cron jobs create --name ci --schedule 'every 30m' --message 'Is CI green?' --session fix-login",
        ),
        writes=True,
        agents="ask",
        short="schedule create",
    )
    created_by: Annotated[Literal["user", "agent"] | None, Flag("Ignored: Foredeck knows who is calling.")] = None


class UpdateJob(Command[Change[Job]], Placing, JobChanges):
    """Change, pause or resume a job.

    When an agent changes what a job does, the job allows no more than reads again, unless `approve` is given too.
    """

    spec = Spec(
        "config cron jobs update",
        ("config cron jobs update tests --schedule 'every 2h'", "config cron jobs update tests --pause"),
        writes=True,
        agents="ask",
        short="schedule edit",
    )


class DeleteJob(Command[Change[Job]]):
    """Delete a job and its history. Its sessions stay, and a run that is going goes on."""

    spec = Spec(
        "config cron jobs delete",
        ("config cron jobs delete tests",),
        writes=True,
        agents="ask",
        urgent=True,
        short="schedule delete",
    )
    job_id: JobId


class RunJob(Command[JobRun]):
    """Start a run now, even of a paused job. The schedule goes on as before."""

    spec = Spec(
        "config cron jobs run", ("config cron jobs run tests --wait",), writes=True, agents="ask", short="schedule run"
    )
    job_id: JobId
    wait: Annotated[bool, Flag("Return when the run has ended, and fail if it did.")] = False


class JobHistory(Command[Page[JobRun]], Paging):
    """List a job's runs and the slots that it skipped or missed, the newest first."""

    spec = Spec(
        "config cron jobs history",
        ("config cron jobs history tests",),
        agents=True,
        urgent=True,
        short="schedule history",
    )
    job_id: JobId


class GetJobSkill(Command[JobSkill]):
    """Show the extra instructions that follow a job's message."""

    spec = Spec("config cron jobs skill get", ("config cron jobs skill get tests",), agents=True)
    job_id: JobId


class SaveJobSkill(Command[Change[JobSkill]]):
    """Set the extra instructions that follow a job's message."""

    spec = Spec(
        "config cron jobs skill save",
        ("config cron jobs skill save tests --content 'Answer in three lines.'",),
        writes=True,
        agents="ask",
    )
    job_id: JobId
    content: Annotated[str, Flag("The instructions."), Field(min_length=1, max_length=100_000)]


class DeleteJobSkill(Command[Change[JobSkill]]):
    """Delete a job's extra instructions."""

    spec = Spec("config cron jobs skill delete", ("config cron jobs skill delete tests",), writes=True, agents="ask")
    job_id: JobId


class ListCurrentJobs(Command[Page[Job]], Paging):
    """List the jobs that prompt this conversation, or that started it."""

    spec = Spec("config cron current list", ("config cron current list",), agents=True)
    conversation_id: Current = "current"


class CreateCurrentJob(Command[Change[Job]], NewJob):
    """Schedule a prompt for this conversation."""

    spec = Spec(
        "config cron current create",
        ("config cron current create --name ci --schedule 'in 20m' --message 'Is CI green?'",),
        writes=True,
        agents="ask",
    )
    conversation_id: Current = "current"


class UpdateCurrentJob(Command[Change[Job]], JobChanges):
    """Change, pause or resume a job of this conversation."""

    spec = Spec("config cron current update", ("config cron current update ci --pause",), writes=True, agents="ask")
    conversation_id: Current = "current"


class PreviewSchedule(Command[Forecast]):
    """Say when a schedule would run, and save nothing."""

    spec = Spec(
        "config cron preview",
        ("config cron preview '0 9 * * 1-5' --tz Europe/Berlin",),
        agents=True,
        runs="anywhere",
        short="schedule preview",
    )
    schedule: Annotated[Schedule | str, Argument(_WHEN, words=True), BeforeValidator(by_kind)]
    tz: Zone = None
    count: Annotated[int, Flag("How many runs to show."), Field(ge=1, le=100)] = 5
