"""A small container on a large host, by the files of cgroup v1 and v2."""

import builtins
import os
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from agents import ranks
from agents.evaluation import parallel
from agents.training.config import load_config
from agents.training.sizing import fitted
from romme_env import Batch, InputError
from romme_env.core import memory

GB = 10**9


def version_2(cpus, limit, group):
    return {
        "cpu.max": f"{cpus}00000 100000",
        "job/step/memory.max": "max",
        f"{group}memory.max": limit,
        f"{group}memory.current": 9 * GB // 10,
        f"{group}memory.stat": f"file {GB}\nactive_file {GB // 5}\ninactive_file {GB // 2}",
    }


def version_1(cpus, limit, group):
    return {
        "cpu/cpu.cfs_quota_us": f"{cpus}00000",
        "cpu/cpu.cfs_period_us": 100000,
        "memory/job/step/memory.limit_in_bytes": 9223372036854771712,
        f"memory/{group}memory.limit_in_bytes": limit,
        f"memory/{group}memory.usage_in_bytes": 9 * GB // 10,
        f"memory/{group}memory.stat": f"total_active_file {GB // 5}\ntotal_inactive_file {GB // 2}",
    }


@pytest.fixture(params=[version_1, version_2])
def container(request, tmp_path, monkeypatch):
    """It uses 0.2 GB beside its page cache. The host has 64 cores and 500 GB."""

    def redirected(function):
        def call(path, *arguments, **options):
            if isinstance(path, str):
                path = path.replace("/sys/fs/cgroup", str(tmp_path))
            return function(path, *arguments, **options)

        return call

    def make(cpus, limit, group=""):
        files = request.param(cpus, limit, group) | {"own": "4:memory:/job/step\n0::/job/step"}
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(builtins, "open", redirected(open))  # loky's paths are fixed
    monkeypatch.setattr(os.path, "exists", redirected(os.path.exists))
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=500 * GB))
    return make


@pytest.mark.parametrize("group", ["", "job/"])
def test_its_limits_count_and_its_page_cache_does_not(container, group):
    container(1, GB, group)
    assert ranks.cores() == fitted(load_config(), on_all_cores=True).workers == 1
    with pytest.raises(InputError, match=r"about 5\.\d GB of memory, but only 0\.8 GB are free"):
        Batch(num_games=170_000)


def test_the_default_workers_fit_its_memory_and_more_are_refused(container):
    container(64, 2 * GB)
    assert fitted(load_config(num_games=512, rollout_steps=16), on_all_cores=True).workers == 4
    with pytest.raises(InputError, match="with workers = 5, need about"):
        fitted(load_config(num_games=512, rollout_steps=16, workers=5), on_all_cores=True)


def test_a_measurement_starts_no_more_processes_than_fit(container):
    container(64, 2 * GB)
    with patch("joblib.externals.loky.ProcessPoolExecutor") as pool:
        parallel.Workers()._start()
    assert pool.call_args.args == (3,)
