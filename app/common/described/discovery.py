from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.discovery import CapabilityIndex, Contract, DomainContract, Help, Paths, ShellScript
from ....backend.model.base import Model
from ....widgets.drawing.layout import facts, table
from ..help import help_page
from . import completion


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Help():
            return help_page(result.path, width)
        case CapabilityIndex():
            domains = [(domain.name, (domain.mode, "dim"), domain.description) for domain in result.domains]
            return table(("DOMAIN", "MODE", "ABOUT"), domains, width)
        case DomainContract():
            return table(("COMMAND", "DOES", "FOR", "FIELDS"), map(_contract, result.commands), width)
        case Paths():
            return facts((name.removesuffix("_dir"), path) for name, path in result if name.endswith("_dir"))
        case ShellScript():
            return Text(result.script.removesuffix("\n"))
        case _:
            return completion.describe(command, result, width)


def _contract(contract: Contract) -> tuple[str, ...]:
    effect = "destroys" if contract.destructive else "writes" if contract.writes else "reads"
    return contract.path, effect, "anyone" if contract.open_to_agents else "people", ", ".join(contract.stdin_fields)
