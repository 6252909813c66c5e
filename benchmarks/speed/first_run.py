"""How long a job waits for the compiler when nothing is cached."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

from benchmarks.support.page import Figures

JOBS = {
    "the first step of `Romme-v1`": """
import gymnasium, romme_env
env = gymnasium.make("Romme-v1")
env.step(int(env.reset(seed=0)[1]["action_mask"].argmax()))
""",
    "the first update of a training": """
import agents, os
agents.train(steps=1, workers=2, out=os.environ["NUMBA_CACHE_DIR"] + "/run")
""",
    "`romme compile`": "from romme_env.core.jobs import load_engine; load_engine()",
}


def measure(scale: float) -> Figures:
    """Compiling has no scale."""
    rows = []
    for name, script in JOBS.items():
        with TemporaryDirectory() as cache:
            began, empty = time.perf_counter(), {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
            subprocess.run([sys.executable, "-c", script], env=os.environ | empty, check=True)
            rows.append([name, f"{time.perf_counter() - began:.0f}"])
    return Figures(["until the end of", "seconds"], rows)
