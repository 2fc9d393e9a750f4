"""The advice that is given when Qt does not load."""

import pytest

from lifeloom.app.display import advice


def test_on_linux_the_missing_library_and_its_packages_are_named():
    error = ImportError("libEGL.so.1: cannot open shared object file: No such file or directory")
    text = advice(error, "linux")
    assert "system library libEGL.so.1;" in text and "sudo apt-get install libegl1" in text


@pytest.mark.parametrize(
    ("platform", "reason"),
    [
        (
            "win32",
            "DLL load failed while importing QtCore: The specified module could not be found",
        ),
        ("darwin", "dlopen(QtCore.abi3.so, 0x0002): Library not loaded: @rpath/QtCore"),
        ("linux", "QtCore.abi3.so: undefined symbol: qt_version_tag"),
    ],
)
def test_otherwise_the_reason_is_given_in_one_line_with_advice_to_reinstall(platform, reason):
    text = advice(ImportError(f"{reason}.\n  Referenced from: Python"), platform)
    assert reason in text and "pip install --force-reinstall PySide6-Essentials" in text
    assert "apt-get" not in text and "\n" not in text
