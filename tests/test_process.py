"""The library is a good guest in its process."""

import importlib.util
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from promises import assert_interruptible
from threadpoolctl import threadpool_limits

import protosom as ps
from protosom import _core

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PRELUDE = """
import os
import numpy as np
import protosom as ps
X = np.random.default_rng(0).normal(size=(20_000, 8))
def fit(rows=X, **options):
    return ps.SOM((10, 10), n_epochs=3, **options).fit(rows).prototypes_
def status(field):
    lines = dict(line.split(":", 1) for line in open("/proc/self/status"))
    return int(lines[field].split()[0])
"""


def run(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(code)],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_forked_child_gives_the_same_result():
    code = """
    parent = fit(n_threads=2)
    if os.fork() == 0:
        os._exit(0 if (fit(n_threads=2) == parent).all() else 1)
    print(os.wait()[1], (fit(n_threads=2) == parent).all())
    """
    assert run(code) == "0 True"


@pytest.mark.parametrize("algorithm", ["batch", "online"])
def test_ctrl_c_stops_a_map(rng, algorithm):
    X = rng.normal(size=(100_000, 16))
    som = ps.SOM((100, 100), algorithm=algorithm, n_epochs=10_000)
    assert_interruptible(lambda: som.fit(X))
    assert som.set_params(n_epochs=1).fit(X[:50]).labels_.shape == (50,)


@linux_only
def test_one_cpu_means_one_thread():
    code = """
    fit(X[:9])
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    before = status("Threads")
    fit(np.tile(X[:500], 4)[:, :30]), fit()
    print(status("Threads") - before, ps._core.default_threads())
    """
    assert run(code) == "0 1"


def test_thread_limits_are_respected():
    with threadpool_limits(1, user_api="openmp"):
        assert _core.default_threads() == 1
    assert "threads: 1" in run("ps.show_config()", OMP_NUM_THREADS="1")


@pytest.mark.parametrize(
    ("files", "cpus"),
    [
        ({"cpu.max": "100000 100000"}, 1),
        (
            {
                "cpu.max": "max 100000",
                "pod/cpu.max": "250000 100000",
                "pod/job/cpu.max": "max 1",
            },
            3,
        ),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 2**31 - 1),
    ],
)
def test_container_quota(tmp_path, files, cpus):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {**files, "proc/self/cgroup": "0::/pod/job\n"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert _core.cpu_quota(str(tmp_path)) == cpus


@linux_only
@pytest.mark.parametrize(("n", "p", "side"), [(1_000_000, 6, 50), (1000, 3, 200)])
def test_memory_is_rows_plus_model(n, p, side):
    code = f"""
    fit()
    X = np.random.default_rng(0).normal(size=({n}, {p}))
    before = status("VmHWM")
    som = ps.SOM(({side}, {side}), n_epochs=2).fit(X)
    som.score(X), som.u_matrix()
    print(status("VmHWM") - before)
    """
    assert int(run(code)) < 60_000  # kB; rows x units would take gigabytes


@pytest.mark.parametrize("ours_first", [True, False])
@pytest.mark.parametrize("other", ["sklearn.cluster", "torch"])
def test_other_openmp_libraries(other, ours_first):
    if importlib.util.find_spec(other.partition(".")[0]) is None:
        pytest.skip(f"{other} is not installed")
    imports = ["import protosom._core", f"import {other}"][:: 1 if ours_first else -1]
    code = f"""
    {"; ".join(imports)}
    from sklearn.cluster import KMeans
    KMeans(3, max_iter=2).fit(X)
    print((fit(n_threads=2) == fit(n_threads=1)).all())
    """
    assert run(code) == "True"


def test_importing_loads_nothing_heavy():
    assert (
        run("import sys; print({'sklearn', 'pandas', 'scipy'} & set(sys.modules))")
        == "set()"
    )


def test_read_only_input_is_left_alone(rng):
    X = rng.normal(size=(50, 3))
    copy = X.copy()
    X.flags.writeable = False
    ps.SOM(metric="cosine").fit(X)
    assert np.array_equal(X, copy)
