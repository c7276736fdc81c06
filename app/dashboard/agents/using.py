"""What is done with a named agent or a runtime, short of changing it."""

from typing import cast

from ....backend.adapter.connect import address_of
from ....backend.commands.accounts import Authenticate
from ....backend.commands.drift import ResolveDrift, ShowDrift
from ....backend.commands.packages import ExportPackage, InstallPackage
from ....backend.commands.preferences import UnsetDefault, Use
from ....backend.commands.sessions import CreateSession, PreviewStart
from ....backend.model.agents import DriftPolicy
from ....backend.model.sessions import Choice
from ...common.agent_questions import POLICIES
from ...common.describe import describe
from ..creating import create, new_session, workspace
from ..desk import Desk
from ..forms import run_form
from ..palette import carry_out

_PAUSING = '"$@" || { printf "\\nPress Enter to go back to Foredeck. "; read -r _; }'
"""The dashboard would otherwise paint over the reason for a failure."""


async def start(desk: Desk, name: str) -> None:
    await create(desk, CreateSession(agent=name, workspace=workspace(desk)))
    desk.tabs.sessions()


async def start_by_form(desk: Desk, name: str) -> None:
    before = desk.place.session
    await desk.fetch_settings()
    await new_session(desk, name)
    if desk.place.session != before:
        desk.tabs.sessions()


async def use(desk: Desk, name: str) -> None:
    folder = workspace(desk)
    choices = [
        Choice(id="project", name="In this project", description=folder),
        Choice(id="global", name="Everywhere", description="Unless a project has its own"),
        Choice(id="unset project", name="No default in this project"),
        Choice(id="unset global", name="No default everywhere"),
    ]
    if not (answer := await desk.dialogs.choose(f"Make {name} the default", choices)):
        return
    if answer.startswith("unset"):
        await desk.call(UnsetDefault(key="agent", project=answer.endswith("project"), workspace=folder))
        return
    used = await desk.call(request := Use(profile=name, project=answer == "project", workspace=folder))
    said = describe(request, used, desk.window.size.width).plain
    desk.window.notify(said.partition("\n")[0] if used.resolution.agent.value == name else said)


async def log_in(desk: Desk, name: str) -> None:
    desk.window.notify(f"Asking {name} how to log in…")
    await carry_out(desk, Authenticate(agent=name, workspace=workspace(desk)))


async def settle_drift(desk: Desk, name: str, runtime: str | None = None) -> bool:
    """Each boundary in turn. It is false if the person backs out."""
    from ...common.described.drift import entries_text

    choices = [Choice(id=policy, name=policy.title(), description=about) for policy, about in POLICIES.items()]
    for each in [drift.runtime for drift in (await desk.call(ShowDrift(name=name, runtime=runtime))).items]:
        for drift in (await desk.call(ShowDrift(name=name, runtime=each))).items:  # A merge may have changed it.
            if not drift.entries:
                continue
            question = f"{name} was changed in its {each} boundary"
            answer = await desk.dialogs.review(question, entries_text(drift.entries), choices)
            if not answer:
                return False
            policy, fields = cast("DriftPolicy", answer), [entry.field for entry in drift.entries]
            request = ResolveDrift(name=name, policy=policy, runtime=each, field=fields, seen=drift.digest)
            desk.window.notify((await desk.call(request)).summary)
    return True


async def launch(desk: Desk, name: str) -> None:
    from ....backend.remote.link import FOREDECK

    preview = await desk.call(PreviewStart(agent=name, workspace=(folder := workspace(desk))))
    runtime = preview.resolution.runtime.value or preview.runtime
    would_stop = any(not entry.kept for entry in preview.drift) and not preview.resolution.drift.value
    if would_stop and not await settle_drift(desk, name, runtime):
        return
    words = ("launch", name, f"--runtime={runtime}", f"--workspace={folder}")
    if address := address_of(desk.backend):
        argv, env = address.command_line(*words), {}
    else:
        argv, env = [*FOREDECK, *words], {**desk.backend.caller.env, **desk.backend.folders.as_env()}
    await desk.dialogs.run_on_terminal(["sh", "-c", _PAUSING, "sh", *argv], env)


async def export(desk: Desk, name: str) -> None:
    given, fixed = {"output": f"{name}.avm.zip"}, {"agent": name, "overwrite": None}
    await run_form(desk, ExportPackage, lambda r: carry_out(desk, r), f"Export {name}", given=given, fixed=fixed)


async def install_package(desk: Desk) -> str | None:
    """It gives the agent that came."""

    async def install(request: InstallPackage) -> str | None:
        done = await desk.call(request)
        await desk.dialogs.read("Package", describe(request, done, desk.window.size.width))
        return next(iter(done.installed_agents), None)

    return await run_form(desk, InstallPackage, install, "Install a package", fixed={"on_conflict": None})
