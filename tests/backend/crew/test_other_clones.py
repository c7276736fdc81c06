"""A worker and a reviewer with a clone and a Foredeck each, which share only a board and a git remote."""

import json

import pytest

from foredeck.backend.board.location import init_board
from foredeck.backend.commands.task_review import DiffTask, MergeTask, ReviseTask
from foredeck.backend.commands.teams import CreateTeam, StartTeam
from support.crew import desk_of, steps
from support.deck import Deck, puppet
from support.driver import failure
from support.postgres import PASSWORD, Cluster


@pytest.fixture
def other(deck, tmp_path_factory):
    other = Deck(tmp_path_factory.mktemp("other").resolve())
    (deck.workspace / "notes.txt").write_text("alpha\n")
    deck.start_repository()
    deck.git("clone", "-q", "--bare", ".", remote := str(deck.root / "remote.git"))
    deck.git("remote", "add", "origin", remote)
    other.git("clone", "-q", "--origin", "hub", remote, ".")
    (other.home / ".gitconfig").write_text((deck.home / ".gitconfig").read_text())
    deck.settings(checkpoint_days=0)
    yield other
    other.close()


@pytest.fixture(params=["vault", pytest.param("postgres", marks=pytest.mark.servers)])
def address(request, deck):
    if request.param == "vault":
        yield str(deck.root / "board")
    else:
        with Cluster() as cluster:
            yield cluster.new_database()


async def test_work_is_reviewed_and_merged_from_another_clone_and_the_base_is_pushed_only_when_asked(
    deck, other, address
):
    deck.env["VAULT_PATH"] = other.env["VAULT_PATH"] = address
    await init_board(None, deck.caller, deck.folders)

    def on_remote():
        return dict(line.split()[::-1] for line in deck.git("ls-remote", "--heads", "origin").splitlines())

    start = on_remote()
    (deck.workspace / "private.txt").write_text("not pushed\n")
    deck.git("add", ".")
    deck.git("commit", "-qm", "Private")
    async with (
        deck.connect("local") as here,
        other.connect("local") as there,
        desk_of(here) as worker,
        desk_of(there) as reviewer,
    ):
        await worker.hire(remote=None if "://" in address else "origin")
        first = await reviewer.finish("edit notes.txt beta")
        second = await reviewer.add("own cat notes.txt > copy.txt", after=[first.id])
        assert [file.path for file in (await reviewer.call(DiffTask, id=first.id)).files] == ["notes.txt"]
        await reviewer.call(ReviseTask, id=first.id, text=steps("edit notes.txt gamma"), comment=["notes.txt:1:No."])
        await reviewer.reaches(first.id, "review")
        assert deck.git("branch", "--format=%(refname:short)") == "main\n"

        merged = await reviewer.call(MergeTask, id=first.id)
        assert ((other.workspace / "notes.txt").read_text(), merged.remote, merged.pushed) == ("gamma\n", "hub", False)
        assert on_remote()["refs/heads/main"] == start["refs/heads/main"]

        await reviewer.reaches(second, "review")
        assert [(f.path, f.patch) for f in (await reviewer.call(DiffTask, id=second)).files] == [
            ("copy.txt", "@@ -0,0 +1,1 @@\n+gamma\n")
        ]
        (other.workspace / "copy.txt").write_text("mine\n")
        other.git("add", ".")
        other.git("commit", "-qm", "Mine")
        error = await failure(reviewer.call(MergeTask, id=second, send_back=True))
        assert error.details["suggested_command"] == "git push hub main"

        other.git("reset", "-q", "--hard", "HEAD~")
        merged = await reviewer.call(MergeTask, id=second, push=True)
        assert (on_remote()["refs/heads/main"], merged.left) == (merged.commit, [])
        assert f"refs/heads/{merged.branch}" not in on_remote()
        assert not (other.workspace / "private.txt").exists()
    stored = [path for root in (deck.root, other.root) for path in (root / "deck").rglob("*") if path.is_file()]
    assert [path for path in stored if PASSWORD.encode() in path.read_bytes()] == []
    assert PASSWORD not in json.dumps(deck.received())


@pytest.mark.soak
async def test_eight_members_hand_branches_over_at_once_while_each_is_merged(deck, other, backend):
    async with desk_of(backend) as desk:
        ids = [await desk.add(f"edit file-{number}.txt {number}") for number in range(24)]
        await desk.call(CreateTeam, name="all", member=[f"coder={puppet()}"] * 8, approve="edits", remote="origin")
        await desk.call(StartTeam, name="all")
        for id in ids:
            task = await desk.reaches(id, "review")
            assert task.retry_count == 0
            assert (await desk.call(MergeTask, id=id, push=True)).left == []
    other.git("pull", "-q")
    assert len(list(other.workspace.glob("file-*.txt"))) == 24
    assert len(deck.git("worktree", "list").splitlines()) == len(deck.git("ls-remote", "--heads").splitlines()) == 1
