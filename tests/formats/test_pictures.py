"""A black and white picture is read as a pattern, and any other picture gets a message with the cause."""

import io
import random
import struct
import warnings
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from lifeloom import CustomLifeException, Pattern, picture
from lifeloom.errors import PassedOver
from lifeloom.render.palette import THEMES

pytestmark = pytest.mark.filterwarnings("error")

ALIVE = np.pad(np.random.default_rng(1).random((9, 19)) < 0.4, ((1, 2), (3, 1)))
BLACK, WHITE = (0, 0, 0), (255, 255, 255)


def pattern_of(alive):
    return Pattern.from_cells([(x, y) for y, x in np.argwhere(alive).tolist()])


def drawn(ink=BLACK, background=WHITE, alive=ALIVE):
    return Image.fromarray(np.where(alive[..., None], ink, background).astype(np.uint8))


def encoded(image, file_type="PNG", **options):
    file = io.BytesIO()
    image.save(file, file_type, **options)
    return file.getvalue()


@pytest.mark.parametrize("mode", ["1", "L", "RGB"])
@pytest.mark.parametrize("file_type", ["PNG", "GIF", "BMP", "PPM", "JPEG"])
def test_dark_pixels_are_live_cells_in_place(file_type, mode):
    assert Pattern.loads(encoded(drawn().convert(mode), file_type, quality=90)) == pattern_of(ALIVE)


def test_a_plain_pbm_is_read_and_a_title_that_looks_like_one_is_not():
    assert Pattern.loads("P1\n# mine\n3 2\n0 1 0\n100\n") == Pattern.from_cells([(1, 0), (0, 1)])
    assert Pattern.loads("P2 1 1 oscillator\nx = 3, y = 1\n3o!").population == 3
    assert Pattern.loads("BMW logo, drawn by me\n3o!").population == 3


def test_sixteen_bit_grey_is_scaled():
    levels = np.where(ALIVE, 3000, 60000).astype(np.uint16)
    assert Pattern.loads(encoded(Image.fromarray(levels))) == pattern_of(ALIVE)


def test_a_picture_is_read_the_way_up_that_viewers_show_it():
    exif = Image.Exif()
    exif[0x0112] = 6  # This orientation tells viewers to turn the picture clockwise.
    data = encoded(drawn(), "JPEG", quality=95, exif=exif)
    assert Pattern.loads(data) == pattern_of(np.rot90(ALIVE, -1))


@pytest.mark.parametrize("file_type", ["PNG", "GIF"])
@pytest.mark.parametrize("ink", [BLACK, WHITE, (255, 255, 0)])
@pytest.mark.parametrize("hidden", [BLACK, WHITE])
def test_a_drawing_on_a_transparent_background_is_alive(ink, hidden, file_type):
    assert Pattern.loads(encoded(drawn((*ink, 255), (*hidden, 0)), file_type)) == pattern_of(ALIVE)


@pytest.mark.parametrize("rows", [[[1, 1], [1, 1]], [[0, 1, 0], [0, 0, 1], [1, 1, 1]], [[0, 0]]])
def test_small_pictures_with_no_margin_are_read(rows):
    assert Pattern.loads(encoded(drawn(alive=np.array(rows, bool)))) == pattern_of(rows)


def test_grey_pixels_are_split_at_the_middle_with_a_warning():
    image = Image.fromarray(np.array([[255, 128, 127, 0, 255]], np.uint8))
    with pytest.warns(PassedOver, match=r"grey or coloured pixels \(2 of 5\)"):
        assert Pattern.loads(encoded(image)) == Pattern.from_cells([(2, 0), (3, 0)])


def with_grid_lines(alive):
    return np.kron(alive, np.pad(np.ones((4, 4), bool), (0, 1)))


@pytest.mark.parametrize(
    ("ink", "alive", "cause"),
    [
        ((200, 0, 0), ALIVE, "grey or coloured"),
        (BLACK, np.kron(ALIVE, np.ones((3, 3), bool)), "enlarged"),
        (BLACK, with_grid_lines(ALIVE), "enlarged"),
        (BLACK, np.random.default_rng(2).random((20, 20)) < 0.75, "most of this picture is dark"),
    ],
)
def test_a_doubtful_picture_is_read_with_a_warning(ink, alive, cause):
    with pytest.warns(PassedOver, match=cause):
        assert Pattern.loads(encoded(drawn(ink, alive=alive))) == pattern_of(alive)


@pytest.mark.parametrize(
    ("ink", "background", "cause"),
    [
        (WHITE, BLACK, "light on a dark background"),
        (BLACK, (90, 160, 220), "most of this picture is grey or coloured"),
        ((255, 255, 0), WHITE, "too little contrast, as all of it is light"),
        ((0, 0, 200), BLACK, "too little contrast, as all of it is dark"),
    ],
)
def test_an_ambiguous_picture_is_refused_with_the_cause(ink, background, cause):
    with pytest.raises(CustomLifeException, match=cause):
        Pattern.loads(encoded(drawn(ink, background)))


@pytest.mark.parametrize("file_type", ["GIF", "PNG"])
def test_an_animation_is_refused(file_type):
    data = encoded(drawn(), file_type, save_all=True, append_images=[drawn(WHITE, BLACK)])
    with pytest.raises(CustomLifeException, match="is an animation"):
        Pattern.loads(data)


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("size", [None, 40, 10])
def test_lifelooms_own_pictures_are_refused_at_any_scale(theme, size):
    data = encoded(picture(pattern_of(ALIVE), theme=theme, size=size))
    with pytest.raises(CustomLifeException, match="drawn by lifeloom"):
        Pattern.loads(data)


@pytest.mark.parametrize("side", [4097, 10_000, 2**30])
def test_a_large_picture_is_refused_from_its_header(side):
    data = bytearray(encoded(drawn()))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(CustomLifeException, match="pixels is past the limit"):
        Pattern.loads(data)


def test_a_picture_is_refused_if_it_does_not_fit_in_memory():
    with pytest.raises(CustomLifeException, match="--memory"):
        Pattern.loads(encoded(Image.new("1", (1000, 1000), 1)), memory=10**6)


@pytest.mark.parametrize("file_type", ["PNG", "GIF", "BMP", "PPM", "JPEG"])
def test_damage_gives_a_message_and_never_another_exception(file_type):
    data = encoded(drawn(), file_type)
    with pytest.raises(CustomLifeException, match="damaged or cut short"):
        Pattern.loads(data[: len(data) * 3 // 4])
    chance = random.Random(3)
    for _ in range(60):
        damaged = bytearray(data)
        damaged[chance.randrange(min(len(data), 200))] ^= 1 << chance.randrange(8)
        with warnings.catch_warnings(action="ignore"):
            try:
                pattern = Pattern.loads(damaged, memory=10**6)
            except CustomLifeException:
                continue
        if file_type == "PNG":  # Only a PNG has checksums.
            assert pattern == pattern_of(ALIVE)


@pytest.mark.parametrize("data", [b"P1 2 1\n1 0\n0 1\n", b"P4 8 1\n\x10P4 8 1\n\x20"])
def test_a_pbm_with_more_pixels_than_its_header_says_is_refused(data):
    with pytest.raises(CustomLifeException, match="more than the"):
        Pattern.loads(data)


def test_a_picture_in_a_zip_counts_only_if_there_is_no_pattern_file():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("a.png", encoded(drawn()))
    assert Pattern.loads(file.getvalue()) == pattern_of(ALIVE)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("b.txt", "3o!")
    assert Pattern.loads(file.getvalue()).population == 3


@pytest.mark.parametrize("file_format", [None, "rle"])
def test_saving_over_a_picture_that_was_read_is_refused(tmp_path, file_format):
    path, data = tmp_path / "a.png", encoded(drawn())
    path.write_bytes(data)
    with pytest.raises(CustomLifeException, match=r"would destroy.*picture"):
        Pattern.load(path).save(path, format=file_format)
    assert path.read_bytes() == data


def test_reading_other_formats_does_not_import_pillow(python):
    code = "import sys, lifeloom; lifeloom.Pattern.loads('3o!'); print('PIL' in sys.modules)"
    assert python(code) == "False"
