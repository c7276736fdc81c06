import os

import pytest

from foredeck.backend.config.front_matter import front_matter
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.library.skills import read_skill
from foredeck.backend.library.store import Library
from foredeck.backend.model.library import McpServer
from support.kit import add_server, skill, write


@pytest.mark.parametrize(
    "text",
    [
        "---\ndescription: Use when: asked\n---\n",
        "---\ndescription:\xa0Use\xa0when: asked\n---\n",
        "\n--- \r\nDescription:  Use when: asked \r\n---",
        '---\n# A note\ndescription: "Use when: asked"\nmetadata:\n  a: b\n---\n',
        "---\ndescription: >-\n  Use when:\n  asked\n---\ndescription: no\n---\n",
        "---\ndescription: Use when: asked\ntags: [a, b]\n---\n",
    ],
)
def test_front_matter_is_read_as_people_write_it(text):
    assert front_matter(text)["description"] == "Use when: asked"


def test_the_whole_folder_is_kept_with_its_programs(deck):
    folder, library = skill(deck.home, "style", script="echo"), Library(deck.folders)
    write(folder / ".git/config", "x")
    (folder / "also.sh").symlink_to("bin/run.sh")
    (folder / "bin/loop").symlink_to("..")
    os.mkfifo(folder / "pipe")
    with library.edit() as draft:
        kept = draft.put_skill("style", read_skill(str(folder)))
    files = library.skill(kept).files
    assert {name: file.executable for name, file in files.items()} == {
        "SKILL.md": False,
        "bin/run.sh": True,
        "also.sh": True,
    }


def test_a_link_out_of_a_skill_is_refused(deck):
    (skill(deck.home, "style") / "notes").symlink_to(write(deck.home / "private", "x"))
    with pytest.raises(ForedeckError, match="notes is a link"):
        read_skill(str(deck.home / "style"))


def test_new_content_keeps_the_id_and_drops_the_old_folder(deck):
    library, versions = Library(deck.folders), []
    for body in ("one", "two"):
        with library.edit() as draft:
            versions.append(draft.put_skill("style", read_skill(str(skill(deck.home, "style", body))), replace=True))
    assert versions[0].id == versions[1].id
    assert [os.path.isdir(library.skill_folder(version)) for version in versions] == [False, True]


def test_a_failed_edit_leaves_nothing(deck):
    library = Library(deck.folders)
    with pytest.raises(ForedeckError) as refused, library.edit() as draft:
        draft.put_skill("style", content := read_skill(str(skill(deck.home, "style"))))
        draft.put_skill("../up", content)
    assert refused.value.code == Code.VALIDATION
    assert (library.read().all(), os.listdir(f"{library.folder}/skills")) == ([], [])


def test_a_renamed_server_keeps_its_id_from_a_newcomer(deck):
    first, library = add_server(deck, "db", command="one"), Library(deck.folders)
    with library.edit() as draft:
        draft.update_server(first.id, McpServer(name="old", command="one"))
    add_server(deck, "db", command="two")
    assert [library.read().server(name).command for name in (first.id, "old", "db")] == ["one", "one", "two"]
