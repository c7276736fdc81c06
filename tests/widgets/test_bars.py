import pytest

from foredeck.themes.palette import built_in
from foredeck.widgets.bars import Fact, Hint, TopBar

NAMES = ("Sessions", "Inbox 2", "Changes", "Files", "Terminals", "Board", "Agents", "Health")
SPENT = Fact("$1.84", "today", "quiet")
BUSY = [Fact("! 2", "need you", "attention"), Fact("✗ 1", "crashed", "bad"), Fact("● 5", "working", "busy"), SPENT]


@pytest.mark.parametrize(
    ("active", "facts", "shown"),
    [
        (0, [SPENT], "Sessions Inbox 2 Changes Files Terminals Board Agents Health $1.84"),
        (0, BUSY, "Sessions Inbox 2 Changes Files Terminals +3 ! 2 need you ✗ 1 ● 5"),
        (7, BUSY, "Sessions Inbox 2 Changes Files Health +3 ! 2 need you ✗ 1 ● 5 $1.84"),
    ],
)
def test_at_80_columns_tabs_fold_away_for_who_needs_you(active, facts, shown):
    bar = TopBar(built_in("dark"))
    bar.show([Hint("f2", name) for name in NAMES], active, facts)
    assert bar.line(78).plain.split() == shown.split()
