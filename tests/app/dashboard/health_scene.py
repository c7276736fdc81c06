"""The frozen backend, with what the Health tab asks for."""

from datetime import timedelta

from foredeck.backend.model.cron import CronSchedule, EverySchedule, Forecast, Job, JobRun
from foredeck.backend.model.diagnosis import BackendHealth, Cost, Diagnosis, Hint, LogEntry, LogTail, Tally
from foredeck.backend.model.providers import Health, Provider
from foredeck.backend.model.servers import Server, ServerTest, ServerTool, ShownTransport
from foredeck.backend.model.sessions import Failure

from .scene import NOW, Scene, page

HOUR = timedelta(hours=1)
HINTS = [
    Hint(id=id, subject=subject, label=id.rpartition("/")[2], cause=cause, message=message, suggested_command=command)
    for id, subject, cause, message, command in (
        (
            "fix-login",
            "conversation",
            "proposal",
            "Has waited 4 minutes for proposal 7: Edit auth.py",
            "foredeck proposal approve 7",
        ),
        ("migrate", "conversation", "crashed", "Crashed: opencode exited with 1.", "foredeck session restart"),
        ("dark-mode", "conversation", "silent", "Silent for 3 minutes in the tool npm run build.", None),
        ("mcp/docs", "mcp", "login", "It needs a login.", "foredeck config mcp oauth login docs"),
        ("tests", "job", "failed", "Its last run failed: claude needs a login.", "foredeck config cron jobs run tests"),
    )
]
SIZES = {"memory_bytes": 71_000_000, "store_bytes": 4_200_000, "free_bytes": 10**11, "agents": 5, "seq": 1, "log": ""}
DIAGNOSIS = Diagnosis(
    health=BackendHealth(
        status="ok", version="1.0", build="", via="daemon", pid=4242, started_at=NOW - 5 * HOUR, hints=[], **SIZES
    ),
    conversations={"needs_you": 1, "crashed": 1, "stalled": 1, "working": 1, "idle": 3},
    running_conversations=[],
    providers=Tally(total=2, enabled=2, failing=0),
    mcp=Tally(total=2, enabled=2, failing=1),
    cron=Tally(total=2, enabled=1, failing=1),
    teams=Tally(total=0, enabled=0, failing=0),
    spent_today={"USD": 1.84},
    hints=HINTS,
)
PROVIDERS = [
    Provider(
        id=name,
        name=name,
        platform=platform,
        protocol="openai",
        base_url=url,
        key_source=key,
        models=[model],
        enabled=True,
        health=health,
    )
    for name, platform, url, key, model, health in (
        (
            "gateway",
            "custom",
            "https://llm.example.com/v1",
            "stored",
            "large",
            Health(id="gateway", healthy=True, checked_at=NOW - HOUR, latency_ms=84, model_count=12),
        ),
        ("ollama", "ollama", "http://127.0.0.1:11434/v1", "none", "qwen3", None),
    )
]
TOOLS = [
    ServerTool(id="query", description="Run a read-only query."),
    ServerTool(id="schema", description="List tables."),
]
SERVERS = [
    Server(
        id=f"mcp/{name}",
        name=name,
        enabled=True,
        transport=transport,
        last_test=ServerTest(id=name, tested_at=NOW - HOUR, latency_ms=9, **test),
    )
    for name, transport, test in (
        (
            "db",
            ShownTransport(type="stdio", command="db-mcp", args=["--read-only"]),
            {"connected": True, "tools": TOOLS},
        ),
        (
            "docs",
            ShownTransport(type="http", url="https://mcp.example.com/mcp"),
            {"connected": False, "needs_login": True},
        ),
    )
]
RUNS = [
    JobRun(
        id=3,
        status="error",
        due_at=NOW - 3 * HOUR,
        error=Failure(code="AUTH_REQUIRED", message="claude needs a login."),
    ),
    JobRun(id=2, status="missed", due_at=NOW - 75 * HOUR, reason="The machine slept."),
    JobRun(
        id=1,
        status="ok",
        due_at=NOW - 99 * HOUR,
        started_at=NOW - 2 * HOUR,
        ended_at=NOW - HOUR,
        conversation_id="flaky-test",
    ),
]
WHEN = Forecast(
    schedule=CronSchedule(expr="0 9 * * 1-5", tz="UTC"),
    schedule_description="At 09:00, Monday to Friday (UTC)",
    next_runs=[NOW + (21 + 24 * day) * HOUR for day in range(3)],
)
TERMS = {
    "execution_mode": "new_conversation",
    "agent": "claude",
    "workspace": "/src/shop",
    "approve": "reads",
    "created_at": NOW,
}
JOBS = [
    Job(
        id="tests",
        name="tests",
        message="Run the tests, and report what fails.",
        last_run=RUNS[0],
        **dict(WHEN),
        **TERMS,
    ),
    Job(
        id="ci",
        name="ci",
        message="Is CI green?",
        enabled=False,
        schedule=EverySchedule(every_ms=1_800_000),
        schedule_description="Every 30 minutes",
        next_runs=[],
        **TERMS,
    ),
]
ENTRIES = [
    LogEntry(id=id, at=f"2026-01-05 11:5{id}:00", level=level, source="sessions", text=text)
    for id, (level, text) in enumerate(
        [
            ("INFO", "Session 3fa2c1 started."),
            ("WARNING", "Session 3fa2c1 stalled."),
            ("ERROR", "Session 77b0e2 crashed.\nexit 1"),
        ]
    )
]
COSTS = [
    Cost(id=f"{back}/{agent}", day=NOW.date() - timedelta(back), agent=agent, amount=amount, currency="USD", sessions=1)
    for back in (0, 1, 3, 4, 5, 6)
    for agent, amount in {"claude": 1.2 + back * 7 % 5, "codex": 0.5 + back % 3, "reviewer": 0.14 + back % 2}.items()
]
REPLIES = {
    "diagnose overview": DIAGNOSIS,
    "config providers list": page(*PROVIDERS),
    "config mcp servers list": page(*SERVERS),
    "config cron jobs list": page(*JOBS),
    "config cron jobs get": JOBS[0],
    "config cron jobs history": page(*RUNS),
    "config cron preview": WHEN,
    "diagnose logs tail": LogTail(path="", entries=ENTRIES, complete=True),
    "diagnose costs": page(*COSTS),
}


class HealthScene(Scene):
    async def call(self, command):
        return REPLIES.get(command.spec.path) or await super().call(command)
