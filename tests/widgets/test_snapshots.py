import pytest
from rich.text import Text

from foredeck.backend.model.sessions import Choice
from foredeck.themes.palette import built_in
from foredeck.widgets.dialogs.confirm import ConfirmDialog
from foredeck.widgets.dialogs.form import FormDialog
from foredeck.widgets.dialogs.pick import PickDialog
from foredeck.widgets.dialogs.read import ReadDialog
from foredeck.widgets.dialogs.text import TextDialog
from foredeck.widgets.proposal_card import ProposalCard
from foredeck.widgets.transcript.view import TranscriptView

from . import samples
from .host import Host

MODELS = [
    Choice(id="large", name="Large", description="For the hardest work"),
    Choice(id="medium", name="Medium", description="For every day"),
    Choice(id="small", name="Small and fast"),
]
DIALOGS = {
    "confirm": lambda: ConfirmDialog("Delete the session fix-login and all that it holds?"),
    "pick": lambda: PickDialog("Model", MODELS, "medium"),
    "line": lambda: TextDialog("Why reject it?", "Keep the old name"),
    "page": lambda: TextDialog("Edit auth.py", "def check(token):\n    return token == 'x'  # Why?\n", True, "py"),
    "form": lambda: FormDialog("New branch", samples.FIELDS, about="The agent needs to know how to go on."),
    "read": lambda: ReadDialog("Keys", Text("\n").join(Text.assemble((f"f{n}", "bold"), " a key") for n in range(40))),
}


@pytest.mark.parametrize("theme", ["dark", "light", "terminal"])
def test_a_transcript(snap_compare, theme):
    view = TranscriptView(built_in(theme))
    app = Host(view, palette=view.palette, ready=lambda: view.show(samples.transcript(samples.conversation())))
    assert snap_compare(app, terminal_size=(80, 56))


def test_a_transcript_with_a_match_in_a_folded_diff(snap_compare):
    view = TranscriptView(samples.DARK)
    app = Host(view, ready=lambda: view.show(samples.transcript(samples.conversation())))
    assert snap_compare(app, terminal_size=(80, 24), run_before=lambda pilot: (view.focus(), view.find("token.owner")))


@pytest.mark.parametrize(("theme", "width"), [("dark", 80), ("light", 160), ("terminal", 80)])
def test_a_card_with_a_stale_diff(snap_compare, theme, width):
    card = ProposalCard(built_in(theme))
    shown = samples.proposal(diffs=[samples.diff()], stale=True)
    app = Host(card, palette=card.palette, ready=lambda: (card.show(shown, 3), card.focus()))
    assert snap_compare(app, terminal_size=(width, 32))


def test_cards_that_wait_for_focus(snap_compare):
    shown = [
        samples.proposal(
            title="Run the tests", command="cd api && pytest -q 'tests/unit'\nrm -r .cache", cwd="/src/app"
        ),
        samples.choice("Postgres", "SQLite"),
        samples.proposal(kind="link", title="Log in", options=[], url="https://example.org/device?code=" + "a1" * 30),
        samples.proposal(kind="form", title="New branch", options=[], fields=samples.FIELDS[:3]),
    ]
    cards = [ProposalCard(samples.DARK) for _ in shown]
    app = Host(*cards, ready=lambda: list(map(ProposalCard.show, cards, shown)))
    assert snap_compare(app, terminal_size=(80, 24))


@pytest.mark.parametrize(
    ("name", "theme"), [*((name, "dark") for name in DIALOGS), ("form", "light"), ("form", "terminal")]
)
def test_a_dialog(snap_compare, name, theme):
    assert snap_compare(Host(dialog=DIALOGS[name](), palette=built_in(theme)), terminal_size=(80, 24))
