import pytest

from foredeck.backend.diagnosis import logs


def line(number, level="INFO"):
    return f"2027-03-01 09:00:00,000 {level} foredeck.x: entry {number} é\n"


def texts(path, count=1000, **filters):
    return [entry.text for entry in logs.tail(str(path), count, **filters).entries]


@pytest.mark.parametrize("step", [1, 7, 55, 56, 10_000])
def test_entries_are_whole_wherever_a_read_cuts_them(tmp_path, monkeypatch, step):
    monkeypatch.setattr(logs, "_STEP", step)
    (path := tmp_path / "log").write_text(line(1) + line(2) + "Traceback (most recent call last):\n  x\n" + line(3))
    assert texts(path) == ["entry 1 é", "entry 2 é\nTraceback (most recent call last):\n  x", "entry 3 é"]
    assert len(texts(path, errors_only=True)) == 1
    assert texts(path, needles=["3 É"]) == ["entry 3 é"]


def test_it_goes_on_into_the_older_log_and_says_when_there_is_more(tmp_path):
    (tmp_path / "log.1").write_text(line(1) + line(2))
    (path := tmp_path / "log").write_bytes(b"STORE_TOO_NEW: \xff\n" + line(3).replace("\n", "\r\n").encode())
    assert texts(path, 3) == ["entry 2 é", "STORE_TOO_NEW: �", "entry 3 é"]
    assert [logs.tail(str(path), count).complete for count in (3, 4)] == [False, True]
    assert texts(tmp_path / "none") == []


def test_only_the_end_of_a_huge_log_is_read(tmp_path):
    with open(path := tmp_path / "log", "wb") as file:
        file.seek(50 * 2**30)
        file.write(("\n" + line(1) + line(2)).encode())
    assert texts(path, 2) == ["entry 1 é", "entry 2 é"]
    assert not logs.tail(str(path), 2, ["absent"]).complete
