"""Reading each format, as it is specified and as people really save it."""

import gzip
import io
import json
import lzma
import shutil
import sys
from pathlib import Path

import pytest
from oracle import GLIDER, drawn, live, normalised

from lifeloom import About, CustomLifeException, World, library, load, loads

GLIDERS = {
    "rle": "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n",
    "rle without a header": "bo$2bo$\n3o!\n",
    "life 1.05": "#Life 1.05\n#N\n#P 0 0\n.*\n..*\n***\n",
    "life 1.06": "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "plaintext": "!Name: Glider\n.O\n..O\nOOO\n",
    "bare plaintext": ".O.\n..O\nOOO\n",
    "counted plaintext": "!Name: Glider\n.O\n2.O\n3O\n",
    "dblife": '! "glider"\n1k2h@!\n.O\n2.O\n3O\n',
    "hashes": ".#.\n..#\n###\n",
    "digits": "010\n001\n111\n",
    "digits with spaces": "0 1 0\n0 0 1\n1 1 1\n",
    "digits with commas": "0,1,0\n0, 0, 1,\n1,1,1\n",
    "rle without an end": "x = 3, y = 3\nbo$2bo$3o\n",
    "rle without a header or an end": "bo$2bo$3o\n",
    "text grid": "-*-\n--*\n***\n",
    "macrocell": "[M2]\n#R B3/S23\n.*$..*$***$\n4 0 0 0 1\n",
}
HABITS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "blank lines around": lambda text: f"\n \n{text}\n\n",
    "indented": lambda text: "".join("    " + line for line in text.splitlines(True)),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "web spaces": lambda text: text.replace(" ", "\xa0"),
    "title": lambda text: f"My first glider (2027)\n\n{text}",
    "upper case": str.upper,
    "lower case": str.lower,
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("kind", GLIDERS)
def test_a_file_as_people_save_it_reads_as_a_clean_one(kind, habit):
    world, clean = loads(HABITS[habit](GLIDERS[kind])), loads(GLIDERS[kind])
    assert normalised(live(world)) == GLIDER
    assert (live(world), world.size, world.rule) == (live(clean), clean.size, clean.rule)


@pytest.mark.parametrize("kind", GLIDERS)
def test_the_content_decides_and_may_be_gzipped(kind):
    Path("misnamed.json").write_bytes(gzip.compress(GLIDERS[kind].encode(), mtime=0))
    assert normalised(live(load("misnamed.json"))) == GLIDER


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("#P 3 -2\n3.2*10.*.\n", drawn("...**..........*", 3, -2)),
        ("#P 0 0\n***\n#P 0 0\n.\n\n.*\n#P\n...*\n", drawn("****/.*")),
        ("#Life 1.05\n#P 1 1\n*\n#D halfway\n.*\n", drawn("*/.*", 1, 1)),
        ("#P 99999999999999 0\n*\n#P 0 0\n*\n", {(0, 0), (99999999999999, 0)}),
        ("x=1,y=1\n2o3$o$$bo2!", drawn("**///*//.*")),
        ("x = 40, y = 1\n4\n0o!", drawn("*" * 40)),
        ("x = 99, y = 1\n30b70o!", drawn("*" * 70, 30)),
        ("x = 3, y = 2\n.A$xyz! then 3o words\nx = 1, y = 1\no!", drawn(".*/***")),
        ("x = 2, y = 2, rule = Day & Night 2o$bo!", drawn("**/.*")),
        ("x = 2, y = 2 2o$bo!", drawn("**/.*")),
        ("bob\nx = 1, y = 1\no!", drawn("*")),
        ("x = 2, y = 2\n2o$\n#C a note in the rows\nbo!", drawn("**/.*")),
        ("x = 5, y = 1, rule = LifeHistory\nABCDE!", drawn("*.*.*")),
        ("#CXRLE Pos=-5,8000000000\nx = 1, y = 1\no!", {(-5, 8000000000)}),
        ("x = 2, y = 1, rule = B3/S23:P7,5\n2o!", drawn("**", 2, 2)),
        ("x = 9, y = 1, rule = B3/S23:T4\nbo!", {(1, 0)}),
        ("x = 0, y = 0, rule = B3/S23:P9,9\n$o!", {(0, 1)}),
        ("x = 1, y = 1, rule = B3/S23:P9,9\n3o!", drawn("***", 4, 4)),
        ("#R 1 1\nx = 3, y = 1, rule = B3/S23:P9,9\n3o!", drawn("***", 3, 4)),
        ("#R 1 2\nx = 1, y = 1\no!", {(1, 2)}),
        ("#CXRLE Pos=5,6\n#P 1 2\nx = 1, y = 1\no!", {(5, 6)}),
        ("x = 2, y = 2, h = -2, v=1 2o\n$bo!", drawn("**/.*")),
        ("x = 2, y = 2, colour = sky blue 2o$bo!", drawn("**/.*")),
        ("3o\n2o$o!", drawn("*****/*")),
        ("3o\n.o\n", drawn("***/.*")),
        ("!\n2.O\n\n12O\n", drawn("..*//************")),
        ("3*\n*\n", drawn("***/*")),
        ("!c\n3o\n!more\n.o", drawn("***/.*")),
        ("2.O\n#P 5 5\nO", {(2, 0), (5, 5)}),
        ("x = 3, y = 2\nbob$bob", drawn(".*/.*")),
        ("Sheet 1,,\n,,\n0,1,0\n1,0,0\n,,\n", drawn(".*/*")),
        ("##\n##\n", drawn("**/**")),
        ("A block\n\n##\n##\n", drawn("**/**")),
        ("# A glider\n###\n#..\n.#.\n! the end", drawn("***/*/.*")),
        ("---\n-#-\n\n# - #\n", drawn("/.*//*.*")),
        ("#####\n# A dot\n#####\n.O\n", {(1, 0)}),
        ("# A note\n1\t1\t0\n\n0\t0\t1\n", drawn("**/..*")),
        ("01\n10\n", drawn(".*/*")),
        ("Generation 5\n1,2\n", {(1, 2)}),
        ("Glider, 1970\n#Life 1.06\n1 2\n", {(1, 2)}),
        ("1 1\n0,1\n", {(1, 1), (0, 1)}),
        ("!\nO\n\n\n.O\n! the end\n", drawn("*///.*")),
        ("!Made from #Life 1.06\nO\n", {(0, 0)}),
        ("Box\n.O\r\r\nO\n", drawn(".*/*")),
        ("#P 0 0\n*\n# P 5 5\n*\n", {(0, 0), (5, 5)}),
        ("! a\n\n4k2h@!\n! b\n2O\n.\n.O\n", drawn("**//.*", -2, -4)),
        ("j12l@\nO\n", {(12, 1)}),
        ("!\n@!\nO\n", {(0, 0)}),
        ("xp2_7\n", drawn("*/*/*")),
        ("O . O\n. O .\n", drawn("*.*/.*")),
        ("x,y\n-3,4\n+5;6\n-3\t4 # again\n", {(-3, 4), (5, 6)}),
        ("[M2]\n#R LifeHistory\n1 1 2 0 3\n2 0 0 0 1\n", drawn("*/.*", 0, 1)),
        ('{"world": {"width": 3, "height": "2", "cells": [{"x": 2, "y": " 1"}]}}', {(2, 1)}),
        ('{"world": {"width": "3", "height": "2", "cells": ""}}', set()),
        (
            '\n<?xml version="1.0"?><world width="3" height="2" note="?"><cell y="1" x="2"/></world>',
            {(2, 1)},
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::lifeloom.errors.PassedOver")
def test_cells(text, cells):
    assert live(loads(text)) == cells


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("Bob\nbo$2bo$3o!", "line 1.*a title or cells"),
        ("Glider\n******\n\n.*.\n..*\n***", "line 2.*an underline or cells"),
        ("xs4_3", "2 cells"),
        ('local g = golly()\ng.setrule("B3/S135")\nx = 3, y = 1\n3o!', "Golly script"),
        ("#MCell 4.20\n#GAME Margolus\n#RULE MS,D0\n#L 3A\n", "line 3.*game .Margolus"),
        ('```json\n{"world": {}}\n```', "line 2.*remove the text above"),
        ("Dear Bob,\nhere it is.\n", "line 1, column 1: this is not a Life pattern"),
        ("#N Only a name\n", "only comments"),
        ("x = 2, y = 2\n2o$\n o%o!", r"line 3, column 3: unexpected '%'"),
        ("x = 2, y = 2\nhello\n2o!", "line 2, column 1: unexpected 'h'"),
        ("x = 2, y = 3\n2o$2o\n", "line 2.*cut short"),
        ("x = 3, y = 2\n2o$2o\n", "line 2.*cut short"),
        ("x = 0, y = 0\n", "cut short"),
        ("2o$2o$3\n", "line 1.*cut short"),
        ("bob\nbbo\nooo\n", "line 1.*a title or cells"),
        ("2bo\n3o\n", "one row or several"),
        ("#r Nowhere\nx = 1, y = 1\no!", "line 1.*unknown rule 'Nowhere'"),
        ("x = 1, y = 1\n#r 345/2/400\no!", "line 2.*256 states"),
        ("#r B3/S23 :K9,0\no!", "Klein"),
        ("x = 1, y = 1, rule = B3/S23:P4,4\n3o!", "does not fit"),
        ("!\nO2\nO\n", "line 2.*count must be followed"),
        (" #\n  #\n###\n", "spaces"),
        ("# A glider\n#\n.#.\n..#\n###\n", "line 2.*a comment or cells"),
        ("#.#\n# A note\n.#.\n", "line 2.*must start with !"),
        ("#P 0 0\n.#.\n", "line 2, column 2: unexpected '#'"),
        ("0 1 0\n0 2 1\n", "line 2.*'0 1 0'"),
        ("0,1,0\n1,,1\n", "line 2.*'0 1 0'"),
        ("NaN,1,0\n0,0,1\n", "line 1.*a title or cells"),
        ("about 0,1,0\n0,0,1\n", "line 1.*a title or cells"),
        ("x,y\nNaN,3\n4,5\n", "line 2.*a title or a cell"),
        ("x;y\n3;#VALUE!\n4;5\n", "line 2.*a title or a cell"),
        ("1,2\n#REF!,3\n", "line 2.*a spreadsheet's error"),
        ("0;1;0\n#N/A;1;1\n", "line 2.*a spreadsheet's error"),
        ("y,x\n4,5\n", "line 1.*x and then y"),
        ("row,column\n4,5\n", "line 1.*x and then y"),
        ("0.0e+00 1.0e+00 0.0e+00\n", "line 1.*written as decimals"),
        ("x,y\n1.0,-2.0\n", "line 2.*written as decimals"),
        ("#rB9/S23\no!", "0 to 8"),
        (".1.\n.1.\n", "1 is a count"),
        ("x = 2, y = 2\nb0$2o!", "start with 0"),
        ("x = two, y = 2\n2o!", "header"),
        ("x = 1, y = 1, rule = Nowhere\no!", "line 1.*unknown rule 'Nowhere'"),
        ("x = 1, y = 1, rule = LifeHistory\nG!", "line 2.*'G'; LifeHistory has 7 states"),
        ("x = 1, y = 1, rule = /2/30\n2pG!", "line 2.*'pG'.*30 states.*A to pE"),
        ("x = 2, y = 1, rule = B3/S23\nAB!", "'B'; B3/S23 has 2 states"),
        ("[M2]\n#R /2/3\n1 0 0 0 3", "line 3.*a state that the rule does not"),
        (
            '<world width="2" height="2" rule="/2/3"><cell x="0" y="0" state="3"/></world>',
            "no state 3",
        ),
        ('<world width="2" height="2"><cell x="0" y="0" state="2"/></world>', "no state 2"),
        ('<world width="2" height="2" surface="K3,2"/>', "does not agree"),
        ("#MCell 4.20\n#BOARD 2x2\n#L 3A\n", "outside the 2 x 2 world"),
        ("x = 5, y = 1, rule = B3/S23:P4,4\n5o!", "does not fit"),
        ("#CXRLE Pos=2,0\nx = 1, y = 1, rule = B3/S23:P4,4\no!", "does not fit"),
        ("#CXRLE Gen=-4\nx = 1, y = 1\no!", "negative"),
        ("#P 0 0\n**\n2*7\n", "line 3.*count must be followed"),
        ("#P 1\n*\n", "line 1.*must start like"),
        ("#Life 1.05\n#P 0 0\nsome words\n*\n", "line 3, column 1"),
        (".O?\n..O\nOOO\n", r"line 1, column 3: unexpected '\?'"),
        (" O\n  O\nOOO\n", "spaces"),
        ("-*-\n-*\n", "line 2.*2 cells, but the first has 3"),
        ("#Life 1.06\n1 2\n3\n", "line 3.*x and y"),
        ("[M2]\n*$\n4 1 0 0 2\n", "line 3.*earlier nodes"),
        ("[M2]\n*$\n5 1 0 0 0\n", "line 3.*one level below"),
        ("[M2]\n*........$\n", "line 2.*8 x 8"),
        ("[M2]\n*$\n4 1 0 0 0\n.*$\n", "cut short"),
        (
            '<world width="2" height="2">\n<cell x="0" y="0"/>\n  <cell x="a" y="0"/></world>',
            "line 3, column 3: x must be a whole",
        ),
        ('<world width="2" height="2">\n<cel x="0" y="0"/></world>', "line 2.*'cel'"),
        ('<world width="2" height="2">\n<cell', "line 2.*bad XML"),
        ('<world width="2" height="2" maxAge="3"><cell x="0" y="0" age="4"/></world>', "age"),
        ('<!DOCTYPE w [<!ENTITY e "1">]><world width="&e;" height="1"/>', "DOCTYPE"),
        (
            '{"world": {"width": 2, "height": 2, "cells": [\n{"x": 0, "y": 0},\n{"x": 0}]}}',
            "line 3.*'y' is missing",
        ),
        ('{"world": {"width": 2, "height": 2, "cells": [{"x": 0.5, "y": 0}]}}', "whole number"),
        ('{"world": {"width": 2, "height": 2, "Cells": [{"x": 0, "y": 0}]}}', '"cells"'),
        ('{"world":\n nope}', "line 2, column 2: bad JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "PNG picture is damaged"),
        (b"GIF89a\1\0\1\0", "GIF picture is damaged"),
        (b"II*\0\x08\0\0\0", "is a TIFF picture.*save it as a PNG"),
        (lzma.compress(b"3o!"), "an archive.*unpack it"),
        (b"\x7fELF\2\1\1\0\0", "line 1, column 8: this is a NUL byte, so the file is binary"),
        ("!\n1k@!\nO\n5k@!\nO\n", "line 4.*unexpected 'k'"),
        ("#MCell 4\n#L 3A #L 2A\n#L A", "line 2, column 7.*must start a line"),
        (
            "#MCell 4\n#GAME Rules table\n#RULE 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1,1\n",
            "line 3.*game",
        ),
        (gzip.compress(b"bo$2bo$3o!", mtime=0)[:-9], "damaged gzip"),
    ],
)
def test_errors_give_their_cause_and_location(text, message):
    with pytest.raises(CustomLifeException, match=message):
        loads(text)


@pytest.mark.parametrize(
    "text",
    [
        "20000000o!",
        "16000000o$" * 20 + "!",
        "9" * 30 + "bo!",
        "18446744073709551617bo!",
        "1000000000000000000$" * 2 + "o!",
        "#P 0 0\n4000000000*",
        "#CXRLE Gen=" + "9" * 5000 + "\no!",
        "x = 1, y = 1, rule = B3/S23:T3000000,3000000\no!",
        "[M2]\n*$\n" + "".join(f"{level} {level - 3} 0 0 0\n" for level in range(4, 4200)),
        '{"world":' * 500_000,
        "<world>" + "<cell>" * 5000,
        gzip.compress(b"b" * 2**24, mtime=0) * 17,
    ],
    ids=lambda text: repr(text[:20]),
)
def test_limits(text):
    with pytest.raises(CustomLifeException, match="limit"):
        loads(text)


@pytest.mark.parametrize("kind", ["rle", "mc", "xml", "json"])
def test_what_powershell_redirects_to_a_file_or_a_pipe_is_read(cli, monkeypatch, kind):
    world = load("glider", rule="WireWorld")
    world.about = About("Ren\xe9's \u6ed1\u7fd4\u673a")
    content = world.dumps(kind).replace("\n", "\r\n").encode("utf-16")
    assert (loads(content), loads(content).about) == (world, world.about)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert cli("convert", "-", "piped.json")[0] == 0
    assert load("piped.json") == world


def test_a_refusal_never_shows_two_equal_figures():
    for refused, figures in [
        (lambda: loads(" " * 666_667, memory=2_000_000), "2,000,001 bytes, .* 2,000,000 bytes"),
        (lambda: loads(" " * 10**6, memory=2_000_000), "2.9 MB, .* 1.9 MB"),
        (lambda: World.random(2000, memory=999_999), "1,000,000 bytes, .* 999,999 bytes"),
        (lambda: World().step(2**4000 + 5), r"2\^4000 \+ 5, past the limit of 2\^4000"),
    ]:
        with pytest.raises(CustomLifeException, match=figures):
            refused()


def test_a_life_105_rule_is_ignored_with_a_notice():
    with pytest.warns(UserWarning, match="line 2.*--rule B36/S125"):
        world = loads("#Life 1.05\n#R 125/36\n#P 0 0\n***\n")
    assert str(world.rule) == "B3/S23"


@pytest.mark.parametrize("rule", ["B2", "/2/2", "Seeds (explodes)", "B2/S:T8,8"])
def test_the_notice_knows_a_rule_in_any_spelling(rule):
    with pytest.warns(UserWarning, match="--rule B2/S"):
        loads(f"#Life 1.05\n#R {rule}\n*\n")


def test_a_rule_after_the_end_is_ignored_with_a_notice():
    with pytest.warns(UserWarning, match="line 2.*after the final"):
        assert str(loads("3o!\n#r 23/36\n").rule) == "B3/S23"


def test_a_short_map_may_end_in_equals_signs():
    assert str(loads("x = 1, y = 1, rule = MAPAAAAAA==, h = 1\no!").rule) == "B/S"


@pytest.mark.parametrize(
    ("ending", "comments"),
    [
        ("! Found in 1970.\n\n#C [[ ZOOM 4 ]]\n", ("Found in 1970.", "[[ ZOOM 4 ]]")),
        ("\n#C among the rows\n!", ("among the rows",)),
        ("!\nmine\n#N Another\n#r Seeds\nx = 1, y = 1\no!\nnot mine", ("mine",)),
        ("!\n@RULE Mine\n@TABLE\n", ()),
        ("![/code]\n```", ()),
    ],
)
@pytest.mark.filterwarnings("ignore::lifeloom.errors.PassedOver")
def test_comments_below_the_header_are_kept(ending, comments):
    world = loads(f"x = 3, y = 1\n3o{ending}")
    assert world.about == loads(world.dumps()).about == About(comments=comments)


def test_stray_files_among_the_bundled_ones_are_passed_over(monkeypatch, cli):
    listed = cli("patterns")
    folder = shutil.copytree(library.BUNDLED, Path("patterns"))
    for name in (".DS_Store", "._growth.toml", "Thumbs.db", "notes.rle"):
        (folder / name).write_bytes(b"\0\xff")
    shutil.copy(folder / "growth.toml", folder / "growth.toml~")
    monkeypatch.setattr(library, "BUNDLED", folder)
    assert "acorn" in listed[1]
    assert cli("patterns") == listed


def test_comments_are_read_and_cannot_drive_a_terminal():
    about = loads(b"#N A \x1b[31mname\n#O Ren\xe9\n#C one\n#C two\no!").about
    assert (about.name, about.author, about.comments) == (
        "A  [31mname",
        "Ren\ufffd",
        ("one", "two"),
    )


def test_null_in_json_is_the_same_as_nothing():
    names = ["name", "author", "comments", "rule", "wrap", "maxAge", "generations", "originX"]
    world = loads(json.dumps({"world": {"width": 2, "height": 2, **dict.fromkeys(names)}}))
    assert (world.about, world.size, world.max_age) == (About(), (2, 2), None)


def test_a_file_comes_before_a_bundled_name():
    Path("glider").write_text("3o!")
    assert (load("glider").population, load("Gosper Glider Gun").population) == (3, 36)


def test_catagolue_s_first_soup():
    world = load("soup:lifeloom_:0")
    assert (str(world).split()[0], world.population) == ("*-**-*-*----**-*", 142)


@pytest.mark.parametrize(
    "text",
    [
        "[code]x = 3, y = 1, rule = B36/S23\n3o![/code]",
        "Code: Select all x = 3, y = 1, rule = B36/S23 3o!",
        "rule = B36/S23, y = 1, x = 3\n3o!",
        "rule = HighLife\n3o!",
        "x = 3, y = 1, h = 2, name = a row, rule = B36/S23, pos = 1,-2, v=0\n3o!",
        "x=3 y=1 name=a row rule=B36/S23 v=0\n3o!",
        "#r B36S23\nx = 3, y = 1\n3o!",
        "x = 3, y = 1, rul = 23/36\n3o!",
        "#rB36/S23\n3o!",
        "#r B36/S23 in 2020\n3o!",
        "#R High Life\n3o!",
        "#rule: 23/36 (HighLife)\n3o!",
        "x = 3, y = 1\n#r highlife\n3o!",
        "x = 3, y = 1, rule = Life\n2o\n#C Look!\n#r 23/36\no!",
        "#r Seeds\nx = 3, y = 1, rule = 23/36\n3o!",
        "#r 23/36\n#random soup\n#Rotated by Bob\n3o!\n",
        '{"world": {"width": 3, "height": 1, "Rule": "23/36"}}',
    ],
)
@pytest.mark.filterwarnings("ignore::lifeloom.errors.PassedOver")
def test_a_rule_is_found_wherever_its_header_stands(text):
    world = loads(text)
    assert (str(world.rule), world.population) == ("B36/S23", 0 if world.size else 3)


@pytest.mark.parametrize("text", ["#Life 1.06\n#R 23/36\n0 0\n", "!Rule: B36/S23\nO\n"])
def test_a_rule_that_a_format_cannot_have_gets_a_notice(text):
    with pytest.warns(UserWarning, match="--rule B36/S23"):
        loads(text)
