"""Named agents such as a developer might have, one of them with drift."""

from foredeck.backend.agents.store import Agents
from foredeck.backend.commands.preferences import Use

from .kit import agent_file, write
from .outfit import Housed, edit, reviewer, server, skill, start

_SYSTEM = "Review the diff; never edit.\nName the file and line of each finding.\nPut style last."
_STYLE = "---\nname: style\ndescription: The house rules for names, errors and tests.\n---\nUse short names.\n"
_OTHERS = {
    "docs": ("Keeps the manual true to the code", "[gemini]"),
    "migrator": ("Writes and rehearses schema migrations", "[codex]\nskills: [postgres]"),
    "tester": ("Finds the case that nobody tried", "[{runtime: codex, default: true}, opencode]"),
    "triage": ("Labels and answers new issues", "[qwen]\nenabled: false"),
}


async def fill_agents(deck, backend):
    has = (skill(_STYLE), server(name="github", description="Pull requests and their comments"))
    made = reviewer(deck, "claude", "codex", has=has, instructions={"system": _SYSTEM})
    about = made.identity.model_copy(update={"description": "Reviews a change before it is merged"})
    Agents(deck.folders).edit("reviewer", lambda agent: agent.model_copy(update={"identity": about}))
    for name, (description, rest) in _OTHERS.items():
        write(agent_file(deck, name), f"identity: {{description: {description}}}\nruntimes: {rest}\n")
    start(deck)
    edit(Housed(deck, "claude").instructions, "Put style last", "Put security first, and style last")
    await backend.call(Use(profile="reviewer", runtime="claude"))
