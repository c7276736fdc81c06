import gzip
import os
from threading import Event

import pytest

from foredeck.backend.registry import unpack as unpacking
from foredeck.backend.registry.unpack import BadArchive, unpack
from support.registry import packed

KINDS = ["zip", "tar.gz", "tar.bz2"]


@pytest.fixture
def unpacked(tmp_path):
    def run(content, program="./agent"):
        (tmp_path / "download").write_bytes(content)
        (folder := tmp_path / "box" / "files").mkdir(parents=True)
        return folder / unpack(tmp_path / "download", folder, program, Event())

    return run


@pytest.mark.parametrize("kind", [*KINDS, "tar.xz", "tar"])
def test_an_archive_keeps_its_folders_and_links(unpacked, kind):
    program = unpacked(packed(kind, {"bin/agent": "../lib/real", "./lib/real": b"program"}), "./bin/agent")
    assert program.read_bytes() == b"program" and os.access(program, os.X_OK)


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_a_bare_file_is_the_program_even_with_an_archive_at_its_end(unpacked, wrap):
    content = b"\x7fELF" + packed("zip", {"inner": b""})
    assert unpacked(wrap(content)).read_bytes() == content


@pytest.mark.parametrize("kind", KINDS[:2])
@pytest.mark.parametrize(
    "files",
    [{"../out": b"x"}, {"up": "..", "up/out": b"x"}, {"up": "..", "up/out": "x"}, {"a": ".", "b": "a/../out"}],
)
def test_nothing_leads_out_of_the_folder(unpacked, tmp_path, kind, files):
    with pytest.raises(BadArchive):
        unpacked(packed(kind, {"agent": b"x", **files}))
    assert os.listdir(tmp_path / "box") == ["files"]


def test_the_program_cannot_be_outside_either(unpacked, tmp_path):
    with pytest.raises(BadArchive, match="leads out"):
        unpacked(b"x", str(tmp_path / "box" / "out"))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("files", [{"agent": bytes(6000)}, {f"f{n}": b"" for n in range(11)}], ids=["size", "count"])
def test_one_past_a_limit_is_refused(unpacked, monkeypatch, kind, files):
    monkeypatch.setattr(unpacking, "MOST_BYTES", 5000)
    monkeypatch.setattr(unpacking, "MOST_FILES", 10)
    with pytest.raises(BadArchive, match="holds more"):
        unpacked(packed(kind, files))


@pytest.mark.parametrize("kind", KINDS)
def test_one_that_is_cut_short_is_called_damaged(unpacked, kind):
    with pytest.raises(BadArchive, match="damaged"):
        unpacked(packed(kind, {"agent": os.urandom(5000)})[:2500])
