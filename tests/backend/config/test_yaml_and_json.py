import pytest
from hypothesis import given
from hypothesis import strategies as st

from foredeck.backend.config.json_text import load_json
from foredeck.backend.config.toml_file import load_toml
from foredeck.backend.config.yaml_file import CachedYamlFile, YamlFile
from foredeck.backend.config.yaml_text import apply_changes, dump_yaml, load_yaml
from foredeck.backend.errors import Code, ForedeckError
from foredeck.backend.model.agents import Identity


def test_an_edit_keeps_comments_order_spelling_and_line_ends(tmp_path):
    text = "# Mine\r\nZed: 1  # last\r\nlist:\r\n- a  # first\r\n- b\r\nOld: x\r\n"
    (path := tmp_path / "a.yaml").write_bytes(text.encode("utf-8-sig"))
    with YamlFile(str(path), dict).edit() as document:
        apply_changes(document, {"list": ["a", "b"], "old": "x"}, {"list": ["a", "c"], "old": "y"})
    assert path.read_bytes().decode() == text.replace("- b", "- c").replace("x", "y")


def test_an_edit_that_changes_nothing_leaves_every_byte(tmp_path):
    (path := tmp_path / "a.yaml").write_text(text := "---\na:     {b:   1}\n")
    with YamlFile(str(path), dict).edit():
        pass
    assert path.read_text() == text


def test_a_file_of_comments_alone_can_be_edited(tmp_path):
    (path := tmp_path / "a.yaml").write_text("# Mine")
    with YamlFile(str(path), dict).edit() as document:
        document["a"] = "b"
    assert path.read_text() == "# Mine\nformat: 1\na: b\n"


def test_a_newer_format_is_refused_untouched(tmp_path):
    (path := tmp_path / "a.yaml").write_text("format: 2\n")
    with pytest.raises(ForedeckError) as refused, YamlFile(str(path), dict).edit():
        pass
    assert (refused.value.code, path.read_text()) == (Code.STORE_TOO_NEW, "format: 2\n")


def test_the_cache_serves_a_new_reader_until_the_file_changes(tmp_path):
    (path := tmp_path / "a.yaml").write_text("name: b\n")
    cache, parsed = tmp_path / "cache", []

    def read():
        return CachedYamlFile(str(path), lambda data: parsed.append(1) or Identity(**data), Identity, str(cache)).read()

    assert (read().name, read().name, len(parsed)) == ("b", "b", 1)
    path.write_text("name: cc\n")
    assert read().name == "cc"
    cache.write_bytes(cache.read_bytes()[:-5])
    assert (read().name, len(parsed)) == ("cc", 3)


def test_numbers_and_dates_stay_as_typed():
    assert load_yaml("a: 4.10\nb: 007\nc: 2024-01-02\nd: no\ne: false") == {
        "a": "4.10",
        "b": "007",
        "c": "2024-01-02",
        "d": "no",
        "e": False,
    }


@given(st.text(st.sampled_from("a #:-'\"\\\n\r\t\x00\x1b\x85\xa0\u2028\ufeffé|>")))
def test_any_text_comes_back_as_it_was_written(text):
    assert load_yaml(dump_yaml({"a": {"b": text}, "c": [text]})) == {"a": {"b": text}, "c": [text]}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("a: secret\na: secret", "line 2: a key is set twice"),
        ("a: [secret", "line 1"),
        ("a:\xa0secret\nb: c", "line 1: a no-break space"),
        ("- secret", "keys and values"),
        ("a: !!python/object/apply:os.getcwd []", "constructor"),
        ("a: &a [*a]", "nested"),
        (LAUGHS, "more than"),
    ],
)
def test_bad_yaml_is_named_and_not_quoted(text, fault):
    with pytest.raises(ValueError, match=fault) as refused:
        load_yaml(text)
    assert "secret" not in str(refused.value)


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff{"a": ["//,]"]}',
        '// It\'s "mine"\r\n{"a": /* one */ ["//,]",], // end\r\n}',
        "{a: ['//,]']}",
    ],
)
def test_json_is_read_as_people_save_it(text):
    assert load_json(text.encode()) == {"a": ["//,]"]}


def test_bad_json_names_the_line():
    with pytest.raises(ValueError, match="line 3"):
        load_json('/* a\n b */ {\n"a" 1}')


def test_a_no_break_space_in_toml_is_named():
    with pytest.raises(ValueError, match=r"line 1.*no-break space"):
        load_toml("wip =\xa02\n")
