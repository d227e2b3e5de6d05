"""A real Dask scheduler and two workers, each a process of its own on the loopback address."""

import json
import logging
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import ruledsl
from ruledsl.diagnostics import RuledslError
from ruledsl.sim import cluster
from ruledsl.sim.simulation import carry_out, make_plan

PATIENCE = 120


def untimed(document):
    if isinstance(document, list):
        return list(map(untimed, document))
    if isinstance(document, dict):
        return {key: untimed(value) for key, value in document.items() if key != "seconds"}
    return document


@contextmanager
def dask(folder, *arguments):
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with (folder / "dask.log").open("a") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *common], cwd=folder, stderr=log
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def address_in(path, scheduler):
    for _ in range(PATIENCE * 10):
        assert scheduler.poll() is None
        try:
            return json.loads(path.read_text())["address"]
        except (OSError, ValueError):
            time.sleep(0.1)
    raise AssertionError("the scheduler did not start")


def test_a_cluster_gives_the_same_results_even_when_a_worker_is_killed(cli, samples, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster.ClusterExecutor, "batch_seconds", 0.1)
    plan = make_plan(ruledsl.load("quicksand"), seed=3)
    with dask(samples, "scheduler", "--port", "0", "--scheduler-file", "scheduler.json") as scheduler:
        address = address_in(samples / "scheduler.json", scheduler)
        with monkeypatch.context() as patch:
            patch.setattr(cluster, "NO_WORKER_SECONDS", 0.2)
            ran = cli(f"simulate toss.rules --scheduler {address}")
            assert ran.code == 2 and "has had no worker" in ran.err

        # Without a nanny, nothing starts a killed worker again.
        worker = (
            "worker",
            address,
            "--no-nanny",
            "--nthreads",
            "1",
            "--local-directory",
            str(samples),
            "--name",
        )
        with (
            dask(samples, *worker, "doomed") as doomed,
            dask(samples, *worker, "spared"),
            distributed.Client(address, set_as_default=False) as watcher,
        ):
            watcher.wait_for_workers(2, PATIENCE)
            for command in (
                "simulate toss.rules --games 3000",
                "simulate toss.rules --games 30 --engine reference",
                "simulate toss.rules --set fragile=true --record failed.json",
                "compare toss.rules renamed.rules --games 3000",
                "sweep toss.rules --over edge=4,5 --target fair --games 3000 --out out.csv",
            ):
                here, there = (
                    cli(f"{command} --seed 1 --json {more}") for more in ("", f"--scheduler {address}")
                )
                assert (there.code, untimed(there.json)) == (here.code, untimed(here.json))
                assert there.code == ("fragile" in command)

            games, killed_at = 400_000, []
            workers = watcher.scheduler_info()["workers"]
            victim = next(each for each in workers if workers[each]["name"] == "doomed")

            def kill_midway(done):
                if not killed_at and done > games // 20 and watcher.processing()[victim]:
                    doomed.kill()
                    killed_at.append(done)

            with cluster.open_executor(scheduler=address) as executor:
                survived = carry_out(plan, games, executor=executor, progress=kill_midway)
            assert killed_at[0] < games and len(watcher.nthreads()) == 1
            assert survived.tally == ruledsl.simulate(plan.game, games, seed=3).tally

            watcher.close()
            with (
                pytest.raises(RuledslError, match="was lost"),
                cluster.open_executor(scheduler=address) as executor,
            ):
                # It has a level of its own, and logs a traceback as it tries to connect again.
                assert not logging.getLogger("distributed.client").isEnabledFor(logging.ERROR)
                carry_out(plan, 10**12, executor=executor, progress=lambda done: scheduler.kill())


def test_a_scheduler_that_does_not_answer_is_named(cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        # Bound, so that the port is nobody else's, but not listening.
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        ran = cli(f"compare quicksand shorter --scheduler {address}")
        assert ran.code == 2 and f"no Dask scheduler answers at {address}" in ran.err
        assert "Traceback" not in ran.err

        monkeypatch.setitem(sys.modules, "distributed", None)
        ran = cli(f"simulate quicksand --scheduler {address}")
        assert ran.code == 2 and "'cluster' extra" in ran.err


@pytest.mark.parametrize("address", ["", "no port", "127.0.0.1", "127.0.0.1:99999"])
def test_what_is_no_address_is_refused_without_connecting(cli, monkeypatch, address):
    monkeypatch.setitem(sys.modules, "distributed", None)
    ran = cli("simulate", "quicksand", "--scheduler", address)
    assert ran.code == 2 and "looks like tcp://HOST:8786" in ran.err


def test_a_worker_of_another_version_refuses():
    with pytest.raises(RuledslError, match="same version"):
        cluster._on_worker("0.0.0", b"", [range(1)])
