import pytest
from rich.color import Color
from rich.style import Style
from textual.color import Color as TextualColor

from foredeck.backend.errors import Code, ForedeckError
from foredeck.themes.palette import BUILT_IN, COLOURS, built_in, load_palette, palette_names


def own(tmp_path, content, file="mine.toml"):
    (tmp_path / "themes").mkdir(exist_ok=True)
    (tmp_path / "themes" / file).write_bytes(content.encode())
    return load_palette(file.rpartition(".")[0], str(tmp_path), {})


def luminance(colour):
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in Color.parse(colour).triplet.normalized
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("name", BUILT_IN)
def test_rich_and_textual_both_read_every_colour(name):
    palette = built_in(name)
    for colour in COLOURS:
        assert bool(Style.parse(palette.style(colour))) == bool(palette.style(colour))
        assert (TextualColor.parse(palette.css(colour)).ansi is not None) == palette.ansi


@pytest.mark.parametrize("name", ["dark", "light"])
def test_text_has_enough_contrast_on_every_background(name):
    palette = built_in(name)
    inks = "foreground muted accent attention bad busy good keyword string number function type comment"
    for ink in inks.split():
        for paper in ("background", "surface", "added", "removed"):
            low, high = sorted(luminance(getattr(palette, colour)) for colour in (ink, paper))
            assert (high + 0.05) / (low + 0.05) >= 4.5, (ink, paper)


def test_no_color_leaves_no_colour_whatever_the_theme(tmp_path):
    palette = load_palette("light", str(tmp_path), {"NO_COLOR": "1"})
    assert {palette.style(colour) for colour in COLOURS} == {"", "dim"}
    assert load_palette("light", str(tmp_path), {"NO_COLOR": ""}) == built_in("light")


def test_an_own_theme_changes_only_what_it_names(tmp_path):
    palette = own(tmp_path, 'extends = "light"\n[colors]\naccent = "#aa00bb"\n')
    assert (palette.name, palette.dark, palette.accent) == ("mine", False, "#aa00bb")
    assert palette.background == built_in("light").background
    assert palette_names(str(tmp_path)) == [*BUILT_IN, "mine"]


def test_an_own_theme_may_take_the_name_of_the_one_it_extends(tmp_path):
    assert own(tmp_path, 'extends = "dark"\ncolors.good = "green"', "dark.toml").good == "green"
    assert palette_names(str(tmp_path)) == list(BUILT_IN)


def test_a_theme_reads_the_same_as_people_save_it(tmp_path):
    clean = own(tmp_path, 'extends = "light"\n[colors]\nadded_word = "#aa00bb"\nbad = "bright_red"\n')
    (tmp_path / "themes/mine.toml").unlink()
    saved = '\ufeffExtends = "Light" # mine\r\n[Colours]\r\nAdded-Word = "A0B"\r\nBAD = "Bright Red"\r\n'
    assert own(tmp_path, saved, "Mine.TOML") == clean


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('colors.accent = "mauve"', 'colors.accent: give "#rrggbb"'),
        ('colors.acent = "red"', "there is no such colour"),
        ('accent = "red"', "accent: there is no such key"),
        ('extends = "solar"', "extends"),
        ("colors = 3", "colors"),
        ("[colors", "line 1|end of document"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_bad_theme_names_its_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(ForedeckError, match=rf"mine\.toml.*({cause})"):
        own(tmp_path, content)


def test_an_unknown_theme_lists_the_known_ones(tmp_path):
    with pytest.raises(ForedeckError, match="dark, light, terminal") as caught:
        load_palette("../dark", str(tmp_path), {})
    assert caught.value.code == Code.CONFIG_INVALID
