import re

from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend.workspace.diffs import Edit, unified

texts = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n", "+x\n", "@@ y\n"]), max_size=40).map("".join)


def patched(old, patch):
    lines, result, place = old.splitlines(keepends=True), [], 0
    for line in patch.splitlines(keepends=True):
        if header := re.match(r"@@ -(\d+),(\d+) ", line):
            start = int(header[1]) - (header[2] != "0")
            result, place = result + lines[place:start], start
        elif line[0] == "+":
            result.append(line[1:])
        else:
            assert lines[place] == line[1:]
            result, place = result + [line[1:]] * (line[0] == " "), place + 1
    return "".join(result + lines[place:])


@given(texts, texts)
def test_a_patch_turns_the_old_text_into_the_new(old, new):
    patch, added, removed = unified(Edit("x", old, new))
    assert patched(old, patch) == new
    assert added - removed == new.count("\n") - old.count("\n")


def test_two_changes_far_apart_in_a_large_file_are_two_small_hunks():
    old = "".join(f"line {number % 50}\n" for number in range(200_000))
    new = "first\n" + old + "last\n"
    patch, added, removed = unified(Edit("x", old, new))
    assert (added, removed, patched(old, patch)) == (2, 0, new)
