import pytest

from lifeloom import World
from lifeloom.rules import rule_paths


@pytest.fixture
def user_of(qtbot, tmp_path, monkeypatch):
    """Makes users. Their cells start plain, and the only Golly is in the folder `golly`."""
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication
    from window_user import User

    monkeypatch.setattr(rule_paths, "gollys_homes", lambda: [tmp_path / "golly"])
    QApplication.setOrganizationName("lifeloom-tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings")
    )
    QSettings().setValue("colouring", "state")
    QSettings().setValue("trails", "off")
    users = []
    yield lambda world, *answers: users.append(User(world, answers)) or users[-1]
    for user in users:
        user.timer.stop()
        user.window.shut()
        user.window.deleteLater()
    assert [user.answers for user in users if user.answers] == []


@pytest.fixture
def choosing(monkeypatch):
    """Makes the system's file dialogs give a name."""
    from PySide6.QtWidgets import QFileDialog

    def choose(name, kind=""):
        for function in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, function, lambda *_: (name, kind))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: name)

    return choose


@pytest.fixture
def designer(user_of, choosing):
    """Has drawn a row of five cells, and saved it in mine.rle."""
    user = user_of(World())
    user.drag((0, 0), (4, 0))
    choosing("mine.rle")
    user.press("Ctrl+S")
    return user
