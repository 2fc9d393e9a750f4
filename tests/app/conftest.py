from types import SimpleNamespace

import pytest

from lifeloom import World
from lifeloom.rules import rule_paths


@pytest.fixture
def user_of(qtbot, tmp_path, monkeypatch):
    """Return a function that makes a `User` from a world and the answers to its first dialogs.

    Cells start in plain colours, no notice expires, and the only Golly installation is the folder `golly`.
    """
    from PySide6.QtCore import QSettings
    from PySide6.QtWidgets import QApplication
    from window_user import User

    monkeypatch.setattr(rule_paths, "golly_homes", lambda: [tmp_path / "golly"])
    monkeypatch.setattr("lifeloom.app.views.banner.time", SimpleNamespace(monotonic=lambda: 0))
    QApplication.setOrganizationName("lifeloom-tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings")
    )
    QSettings().setValue("colouring", "state")
    QSettings().setValue("trails", "off")
    users = []

    def make_user(world, *answers):
        users.append(User(world, answers))
        return users[-1]

    yield make_user
    for user in users:
        user.timer.stop()
        user.window.shut_down()
        user.window.deleteLater()
    assert [user.answers for user in users if user.answers] == []


@pytest.fixture
def choosing(monkeypatch):
    """Return a function that sets the name and filter that the system's file dialogs will return.

    If `agreed` is true, the dialog has itself asked about replacing that name, as it does on macOS.
    """
    from PySide6.QtWidgets import QFileDialog

    def choose(name, kind="", agreed=True):
        monkeypatch.setattr("lifeloom.app.views.paths._DIALOG_ALWAYS_ASKS", agreed)
        for function in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, function, lambda *_: (name, kind))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: name)

    return choose


@pytest.fixture
def designer(user_of, choosing):
    """Return a user who has drawn a row of five cells and saved it in mine.rle."""
    user = user_of(World())
    user.drag((0, 0), (4, 0))
    choosing("mine.rle")
    user.press("Ctrl+S")
    return user
