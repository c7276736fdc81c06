"""Commands that fill the library with skills and MCP servers."""

from typing import Annotated, Literal

from pydantic import Field

from ..model.base import Change, Model, Page
from ..model.library import Bootstrapped, Candidate, Capability, CapabilityDetail, Imported, Kind, SkillSource
from .base import Argument, Command, Flag, Paging, Spec

GROUPS = {
    "capability": "Find skills and MCP servers, and keep them in the library.",
    "config skills": "Read and change the library's skills.",
    "config skills external-paths": "Folders in which to find skills.",
    "config skills market": "A git repository in which to find skills.",
}

OnClash = Literal["skip", "overwrite", "cancel"]
_OnClash = Annotated[OnClash, Flag("What to do if the library has a different one of that name.")]
_Kinds = Annotated[list[Kind], Flag("Only this kind.", value="skill|mcp")]
_SkillName = Annotated[str, Flag("A skill's name or id.", "library_skill")]


class Discover(Command[Page[Candidate]], Paging):
    """List the library, and what could be imported into it.

    It reads each runtime's own skills and MCP servers, your external folders and the market, and changes none of them.
    """

    spec = Spec("capability discover", ("capability discover", "capability discover --runtime codex --kind skill"))
    runtime: Annotated[list[str], Flag("Only this runtime's; or external, or market.", "runtime")] = []
    kind: _Kinds = []


class ListCapabilities(Command[Page[Capability]], Paging):
    """List the library's skills and MCP servers."""

    spec = Spec("capability list", ("capability list", "capability list --kind mcp"), agents=True)
    kind: _Kinds = []


class ShowCapability(Command[CapabilityDetail]):
    """Show a skill or an MCP server, and the agents that have it."""

    spec = Spec("capability show", ("capability show skill/style",), agents=True)
    id: Annotated[str, Argument("Its id or name.", "library_skill")]


class ImportCapability(Command[Imported]):
    """Copy one skill or MCP server into the library.

    Name one that `capability discover` lists, or give the --path of a skill's folder.
    """

    spec = Spec(
        "capability import",
        ("capability import --runtime codex --kind skill --name style", "capability import --path ~/skills/style"),
        writes=True,
        agents="ask",
    )
    name: Annotated[str | None, Flag("Its name there.")] = None
    runtime: Annotated[str | None, Flag("The runtime that has it; or external, or market.", "runtime")] = None
    kind: Annotated[Kind | None, Flag("Which it is.")] = None
    path: Annotated[str | None, Flag("A folder with a SKILL.md.", "path")] = None
    on_conflict: _OnClash = "cancel"


class Bootstrap(Command[Bootstrapped]):
    """Copy all of a runtime's own skills and MCP servers into the library.

    One that cannot be imported is reported, and the rest go on.
    """

    spec = Spec("capability bootstrap", ("capability bootstrap --runtime claude",), writes=True, agents="ask")
    runtime: Annotated[str, Flag("The runtime; or external, or market.", "runtime")]
    kind: _Kinds = []
    on_conflict: _OnClash = "skip"


class ListSkills(Command[Page[Capability]], Paging):
    """List the library's skills, then those that are built in."""

    spec = Spec("config skills list", ("config skills list",), agents=True, alias_of="capability list")


class SkillInfo(Command[CapabilityDetail]):
    """Describe a skill in the library, or one in a folder."""

    spec = Spec("config skills info", ("config skills info --skill-name style",), agents=True)
    skill_name: Annotated[str | None, Flag("A skill's name or id.", "library_skill")] = None
    skill_path: Annotated[str | None, Flag("A folder with a SKILL.md.", "path")] = None


class ListSkillPaths(Command[Page[SkillSource]], Paging):
    """List every folder in which skills are kept or looked for."""

    spec = Spec("config skills paths", ("config skills paths",), agents=True)


class ImportSkill(Command[Change[CapabilityDetail]]):
    """Copy a skill into the library: from a folder, or by name from wherever it is found."""

    spec = Spec(
        "config skills import", ("config skills import --skill-path ~/skills/style",), writes=True, agents="ask"
    )
    skill_path: Annotated[str | None, Flag("A folder with a SKILL.md.", "path")] = None
    skill_name: Annotated[str | None, Flag("The skill to find; or, with a folder, the name to give it.")] = None
    on_conflict: _OnClash = "cancel"


class DeleteSkill(Command[Change[CapabilityDetail]]):
    """Delete a skill from the library. The folder that it came from stays."""

    spec = Spec("config skills delete", ("config skills delete --skill-name style",), writes=True, agents="ask")
    skill_name: _SkillName
    force: Annotated[bool, Flag("Take it from the agents that have it.")] = False


class ScanSkills(Command[Page[Candidate]], Paging):
    """List the skills in a folder and below it."""

    spec = Spec("config skills scan", ("config skills scan --folder-path ~/skills",), agents=True)
    folder_path: Annotated[str, Flag("The folder.", "path")]


class ListExternalPaths(Command[Page[SkillSource]], Paging):
    """List your own folders of skills."""

    spec = Spec("config skills external-paths list", ("config skills external-paths list",), agents=True)


class _External(Model):
    path: Annotated[str, Flag("The folder.", "path"), Field(min_length=1)]


class AddExternalPath(Command[Change[SkillSource]], _External):
    """Have `capability discover` look in a folder. Nothing is imported."""

    spec = Spec(
        "config skills external-paths add",
        ("config skills external-paths add --path ~/skills",),
        writes=True,
        agents="ask",
    )
    name: Annotated[str | None, Flag("What to call it. By default the folder's name.")] = None


class RemoveExternalPath(Command[Change[SkillSource]], _External):
    """Stop looking in a folder. What was imported from it stays."""

    spec = Spec(
        "config skills external-paths remove",
        ("config skills external-paths remove --path ~/skills",),
        writes=True,
        agents="ask",
    )


class EnableMarket(Command[Change[SkillSource]]):
    """Fetch a git repository of skills, for `capability discover` to list. Run it again to update.

    Nothing is imported, and no agent changes.
    """

    spec = Spec(
        "config skills market enable",
        ("config skills market enable --url https://example.com/team/skills.git",),
        writes=True,
        agents="ask",
    )
    url: Annotated[str | None, Flag("The repository. By default the one given before.")] = None


class DisableMarket(Command[Change[SkillSource]]):
    """Stop listing the market, and drop its copy. What was imported from it stays."""

    spec = Spec("config skills market disable", ("config skills market disable",), writes=True, agents="ask")
