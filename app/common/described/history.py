from rich.text import Text

from ....backend.commands.base import AnyCommand
from ....backend.commands.history import Exported, HandedOff
from ....backend.model.base import Model
from ....backend.model.safe_text import one_line
from ....backend.model.search import Found, Hit
from ....widgets.drawing.excerpts import excerpt_text
from ....widgets.drawing.layout import lines
from ....widgets.drawing.wording import age, plural

_AROUND = 3


def describe(command: AnyCommand, result: Model, width: int) -> Text | None:
    match result:
        case Found(items=[]):
            return Text("No matches.", "dim")
        case Found():
            more = Text(f"\nThere are older ones: add --before {result.next}", "dim") if result.next else None
            return lines([*[line for hit in result.items for line in ("", *_hit(hit, width))][1:], more])
        case Exported(text=str(text)):
            return Text(text.removesuffix("\n"))
        case Exported():
            return lines([f"Wrote {plural(result.blocks, 'block')} to {result.path}."])
        case HandedOff():
            if not (session := result.session):
                return lines([result.digest])
            name = session.name or session.id
            step = "It has your prompt: session wait" if session.turns else "Tell it what to do: session prompt TEXT"
            return lines([f"{session.runtime} has taken over in session {name}.", f"{step} --session {session.id}"])
        case _:
            return None


def _hit(hit: Hit, width: int) -> list[Text]:
    about = f" · turn {hit.turn} · {hit.kind} · {age(hit.at)} ago"
    show = f"session show --session {hit.session_id} --before {hit.block + _AROUND + 1} --limit {2 * _AROUND + 1}"
    marked = hit.model_copy(update={"match": f"«{hit.match}»"})  # So that it shows without colour too.
    return [
        Text.assemble((one_line(hit.session_label), "bold"), (about, "dim")),
        Text.assemble("  ", excerpt_text(marked, "bold yellow", width and max(width - 2, 10))),
        Text(f"  {show}", "dim"),
    ]
