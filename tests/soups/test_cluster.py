import socket
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

from lifeloom import CustomLifeException, census


def test_losing_a_worker_loses_nothing(monkeypatch):
    monkeypatch.setattr("lifeloom.soups.workers.CONNECT_SECONDS", 60)  # The machine may be busy.
    expected = census(20_000, "cluster")
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        command = [
            sys.executable,
            "-m",
            "dask",
            "worker",
            cluster.scheduler_address,
            "--host",
            "127.0.0.1",
        ]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        killed_at = []

        def kill_one(done):
            if done > 0.15 and not killed_at:
                killed_at.append(done)
                workers[0].kill()

        try:
            client.wait_for_workers(2, timeout=60)
            assert (
                census(20_000, "cluster", scheduler=cluster.scheduler_address, progress=kill_one)
                == expected
            )
            assert killed_at[0] < 1
            assert census(500, "cluster", scheduler=client) == census(500, "cluster")
        finally:
            for worker in workers:
                worker.kill()
                worker.wait(60)


def test_a_worker_without_lifeloom_is_a_clear_error():
    code = "import sys; sys.modules['lifeloom'] = None; from dask.__main__ import main; main()"
    options = ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
        subprocess.Popen(
            [sys.executable, "-c", code, "worker", cluster.scheduler_address, *options]
        ) as worker,
    ):
        try:
            client.wait_for_workers(1, timeout=60)
            with pytest.raises(CustomLifeException, match="worker cannot import lifeloom"):
                census(10, scheduler=client)
        finally:
            worker.kill()


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("lifeloom.soups.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:  # ours, and not listening
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(CustomLifeException, match="cannot reach a Dask scheduler"):
            census(10, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
