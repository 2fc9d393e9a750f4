"""Which dependencies other machines install, and how much of a container's memory and cores is used."""

import os
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from lifeloom import CustomLifeException, World, limits
from lifeloom.api.options import resources

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
OLD, NEW = "6.8.0.2", "6.12.1"


@pytest.mark.parametrize(
    ("system", "machine", "version", "allowed"),
    [
        ("linux", "aarch64", "3.11", [OLD]),
        ("linux", "aarch64", "3.12", [OLD, NEW]),
        ("linux", "aarch64", "3.14", []),
        ("linux", "ppc64le", "3.12", []),
        ("linux", "x86_64", "3.11", [OLD, NEW]),
        ("darwin", "arm64", "3.11", [OLD, NEW]),
        ("win32", "AMD64", "3.14", [OLD, NEW]),
    ],
)
def test_which_qt_is_installed(system, machine, version, allowed):
    platform = {"sys_platform": system, "platform_machine": machine, "python_version": version}
    asked = [
        each.specifier
        for each in map(Requirement, PROJECT["dependencies"])
        if each.name == "PySide6-Essentials" and each.marker.evaluate(platform)
    ]
    assert [qt for qt in (OLD, NEW) if asked and all(qt in each for each in asked)] == allowed


@pytest.fixture
def container(monkeypatch, tmp_path):
    """Put this process in a simulated control group, on a machine with 64 cores."""

    def enter(groups, files):
        for name, text in {"own": groups, **files}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(f"{text}\n")

    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "own")
    for name in ("default_memory", "most_threads"):
        monkeypatch.setattr(limits, name, getattr(limits, name).__wrapped__)
    return enter


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"cpu.max": "250000 100000", "memory.max": 2**28}),
        (
            "0::/job/step",
            {
                "job/cpu.max": "300000 100000",
                "job/memory.max": "max",
                "job/step/cpu.max": "max 100000",
                "job/step/memory.max": 2**28,
            },
        ),
        (
            "4:memory:/docker/1\n2:cpu,cpuacct:/job\n0::/",
            {
                "cpu/cpu.cfs_quota_us": -1,
                "cpu/cpu.cfs_period_us": 100000,
                "cpu/job/cpu.cfs_quota_us": 150000,
                "cpu/job/cpu.cfs_period_us": 50000,
                "memory/memory.limit_in_bytes": 2**28,
            },
        ),
    ],
    ids=["version 2", "nested", "version 1"],
)
def test_a_container_s_quotas_set_the_defaults(container, groups, files):
    assert resources({}).threads == 64
    container(groups, files)
    assert (resources({}).threads, resources({"threads": 8}).threads) == (3, 8)
    with pytest.raises(CustomLifeException, match=r"memory limit of 128\.0 MB"):
        World(size=(60_000, 60_000))
