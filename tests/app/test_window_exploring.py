"""The library, the Identify panel, the rule picker and exports."""

from oracle import GLIDER, drawn, live, normalised
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit
from rule_files import put, tint, zipped
from window_user import LEFT, fill_in, filling_in, until

from lifeloom import Pattern, Rule, World, load, loads
from lifeloom.render.palette import ACCENT


def listed(user):
    return [tree_row.item.title for tree_row in user.window.library.tree.pattern_rows()]


def test_searching_the_bundled_patterns(user_of):
    user = user_of(World())
    QTest.keyClicks(user.window.library.search, "gosper")
    assert {"Gosper glider gun", "Pentoad"} <= set(listed(user))  # by name, and by author
    assert "Block" not in listed(user)
    QTest.keyClick(user.window.library.search, Qt.Key.Key_Return)
    assert user.wait().population == 36


def test_folders_zips_and_gollys_patterns(user_of, choosing):
    put("golly/Patterns/Life/theirs.rle", "o!")
    put("mine/pair.cells", "OO")
    put("mine/broken.zip", "PK")
    put("mine/photo.jpg", "")
    put("mine/more.zip", zipped({"in/three.rle": "3o!", "four.rle": "4o!", "read.me": ""}))
    user = user_of(World())
    assert user.browse("Golly's patterns", "Life", "theirs.rle").population == 1
    choosing("mine")
    user.push(user.window.library.add_folder_button)
    assert user.browse("broken.zip", "more.zip", "in/three.rle").population == 3
    assert user.stamp("pair.cells", 3, 2).population == 5
    assert listed(user)[-6:] == [
        "mine",
        "broken.zip",
        "more.zip",
        "four.rle",
        "in/three.rle",
        "pair.cells",
    ]
    later = user_of(World())
    later.window.library.search.setText("FOUR.r")
    assert later.browse("four.rle").population == 4


def test_the_librarys_menu(user_of):
    user = user_of(load("glider"))
    user.browse("Still lifes")
    tree = user.window.library.tree

    def choose(text):
        tree.customContextMenuRequested.emit(user.row("Block")[1])
        menu = until(QApplication.activePopupWidget)
        next(each for each in menu.actions() if text in each.text()).trigger()
        menu.close()
        return user.wait()

    choose("Place")
    assert live(user.click(6, 6)) == GLIDER | drawn("**/**", 5, 5)
    choose("Find")
    assert user.window.findings.count.text() == "1 match of Block"
    assert (choose("new &tab").population, user.window.tabs.count()) == (4, 2)


def test_long_notes_flow_and_can_be_read_as_they_were_typed(user_of):
    lines = [
        "A line that was broken only because it had come to be so long,",
        "and its end.",
        "  .O.",
        *["more"] * 99,
    ]
    user, texts = user_of(loads("".join(f"#C {line}\n" for line in lines) + "o!")), []
    notes = user.window.library.notes
    assert notes.text.toPlainText().split("\n")[:2] == [" ".join(lines[:2]), "  .O."]

    def read_and_close(dialog):
        texts.append(dialog.findChild(QPlainTextEdit).toPlainText())
        dialog.reject()

    user.answers.append(read_and_close)
    user.push(notes.more)
    assert texts == ["\n".join(lines)]


def test_identify_counts_from_the_start_and_its_objects_can_be_found(user_of):
    user = user_of(load("r-pentomino"))
    user.answers.append(filling_in(field="5000"))
    user.press("Ctrl+G", "I")
    assert {
        ("Settles at", "generation 1,103"),
        ("8 \u00d7", "block"),
        ("6 \u00d7", "glider"),
    } <= set(user.findings())
    panel = user.window.findings
    (item,) = panel.table.findItems("glider", Qt.MatchFlag.MatchRecursive, 1)
    QTest.mouseClick(panel.table.viewport(), LEFT, pos=panel.table.visualItemRect(item).center())
    world = user.wait()
    assert panel.count.text() == "6 matches of glider"
    user.push(panel.next)
    seen = live(world.crop(user.canvas.camera.box))
    assert len(seen) == 5 and {user.colour(*cell) for cell in seen} == {
        user.theme.interface[ACCENT]
    }


def test_identify_takes_the_selection_and_shows_mechanism_and_statistics(user_of):
    user = user_of(World(Pattern.load("gosper-glider-gun") | Pattern.load("pulsar").shift(0, -20)))
    user.select((0, 0), (35, 8))
    user.press("I")
    assert {("Mechanism", "gun"), ("Period", "30 generations"), ("1 \u00d7", "glider")} <= set(
        user.findings()
    )
    assert dict(user.findings())["Rules"].startswith("B3/S23 to B34ce5k")
    user.drag((-1, -21), (14, -6))
    user.press("I")
    assert {("Name", "pulsar"), ("Population", "48 to 72")} <= set(user.findings())
    user.press("Del")
    assert "changed" in user.window.findings.subject.text()


def test_found_copies_stay_highlighted_as_they_move(user_of):
    glider = Pattern.load("glider")
    user = user_of(
        World(glider | glider.rotate().shift(14, 0) | Pattern.load("block").shift(6, 9), size=40)
    )
    x, y, _, _ = user.wait().bounding_box
    user.select((x, y), (x + 2, y + 2))
    world = user.press("Ctrl+Shift+F", "Esc", "N")
    lit = {cell for cell in live(world) if user.colour(*cell) == user.theme.interface[ACCENT]}
    assert (user.scene.found.total, normalised(live(world) - lit)) == (2, drawn("**/**"))
    user.press("Esc")
    assert user.scene.found is None


def test_the_rule_picker_lists_every_family_and_rule_files(user_of):
    put("given/Tint.rule", tint(3))
    user = user_of(load("glider", rules="given", max_age=9))

    def pick(dialog):
        every = dialog.families.findItems(
            "", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive
        )
        assert {*Rule.well_known(), "Tint", "WireWorld", "Larger than Life"} <= {
            each.text(0) for each in every
        }
        QTest.keyClicks(dialog.field, "brians")
        (found,) = [each for each in every if each.parent() and not each.isHidden()]
        QTest.mouseClick(
            dialog.families.viewport(), LEFT, pos=dialog.families.visualItemRect(found).center()
        )
        filling_in()(dialog)

    user.answers += [filling_in(field="B9"), filling_in(field="b36/s23"), pick]
    changed = user.push(user.window.bar.button("rule"))
    assert (str(changed.rule), changed.max_age) == ("B36/S23", 9)
    changed = user.press("Ctrl+U")
    assert (str(changed.rule), changed.max_age, live(changed)) == ("/2/3", None, GLIDER)


def test_exports_have_their_size_speed_and_preview(user_of, choosing):
    user, previews = user_of(load("glider", max_age=5)), []

    def fill_in_animation(dialog):
        fill_in(dialog, generations="6", stride="2", fps=10, sides__0=800, sides__1=200)
        until(lambda: dialog.length.text().startswith("800 \u00d7 200 pixels\n4 frames"))
        previews.extend(frame.toImage() for frame in dialog.frames)
        filling_in()(dialog)

    user.answers += [filling_in(sides__0=50, sides__1=30), fill_in_animation, filling_in(field="6")]
    for command, name in [
        ("cells", "a.cells"),
        ("picture", "a.png"),
        ("animation", "a.gif"),
        ("plot", "b.png"),
    ]:
        choosing(name)
        user.choose(f"export {command}")
    assert live(load("a.cells")) == GLIDER
    still, gif, plot = map(Image.open, ("a.png", "a.gif", "b.png"))
    assert (still.size, gif.size, gif.n_frames, gif.info["duration"]) == (
        (50, 30),
        (800, 200),
        4,
        100,
    )
    assert (previews[0].size().toTuple(), plot.format) == ((320, 80), "PNG")
    assert previews[0] != previews[1]


def test_findings_have_room_beside_the_states_and_go_with_their_pattern(user_of):
    user = user_of(load("blinker", rule="LifeHistory"))
    user.press("I")
    window = user.window
    assert window.states.height() < 70 and window.findings.width() >= 250
    assert ("Period", "2 generations") in user.findings()
    window.library.tree.pattern_clicked.emit("block")
    user.wait()
    assert (user.findings(), window.findings.headline.text()) == ([], "")


def test_a_picture_of_a_selection_across_an_edge_holds_all_of_it(user_of):
    user, regions = user_of(World(size=(20, 20), wrap=True)), []
    user.select((0, 4), (3, 6))
    user.press("Left")
    user.answers.append(
        lambda dialog: (regions.append(dialog.spec.picture.region), dialog.reject())
    )
    user.choose("export picture")
    assert regions == [(0, 4, 20, 3)]
