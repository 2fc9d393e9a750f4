"""`Pattern.from_text` writes a text in live cells."""

import string

import pytest

from lifeloom import CustomLifeException, Pattern

VISIBLE = string.ascii_letters + string.digits + string.punctuation


def test_a_word_is_written_from_the_origin():
    rows = ["O..O.O.O", "O..O...O", "O..O.O.O", "OOOO.O.O", "O..O.O.O", "O..O.O..", "O..O.O.O"]
    cells = [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "O"]
    assert Pattern.from_text("Hi!") == Pattern.from_cells(cells)


def test_every_visible_ascii_character_has_its_own_glyph_and_one_dead_column_after_it():
    glyphs = {character: Pattern.from_text(character) for character in VISIBLE}
    assert len(set(glyphs.values())) == 94
    for character, glyph in glyphs.items():
        box = glyph.bounding_box
        assert box.x == 0 and box.bottom <= 9, character
        assert Pattern.from_text(character * 2) == glyph | glyph.shift(box.width + 1, 0), character


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_spaces_and_lines_move_the_next_letter(line_end):
    a, b = Pattern.from_text("A"), Pattern.from_text("B")
    assert Pattern.from_text(f"A B{line_end * 2} A") == a | b.shift(8, 0) | a.shift(3, 20)


@pytest.mark.parametrize("text", ["", " \n "])
def test_a_blank_text_has_no_cells(text):
    assert Pattern.from_text(text) == Pattern.from_cells([])


def test_accented_letters_lose_their_accents():
    assert Pattern.from_text("Zoë Łøñ Ễ e\u0301\u0323") == Pattern.from_text("Zoe Lon E e")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Straße", r"'ß' \(U\+00DF LATIN SMALL LETTER SHARP S\)"),
        ("1≠2", "NOT EQUAL TO"),
        ("1=\u03382", r"U\+0338"),
        ("й", "CYRILLIC SMALL LETTER SHORT I"),
        ("a\tb", r"'\\t' \(U\+0009\)"),
        (b"bytes", "takes a string"),
        ("a" * 10_001, "past the limit of 10,000"),
    ],
    ids=range(7),
)
def test_a_text_that_cannot_be_written_is_refused_with_the_cause(text, named):
    with pytest.raises(CustomLifeException, match=named):
        Pattern.from_text(text)


def test_options_apply_and_a_finite_world_has_the_text_in_its_centre():
    pattern = Pattern.from_text("H", rule="B36/S23", size=(10, 11))
    assert (str(pattern.rule), pattern.bounding_box) == ("B36/S23", (3, 2, 4, 7))
