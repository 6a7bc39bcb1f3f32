import os
import subprocess
import sys
from pathlib import Path

import pytest

from protosom import _core

OTHERS = sorted(set(_core.supported_instruction_sets()) - {_core.instruction_set()})


def run_python(isa, *arguments):
    return subprocess.run(
        [sys.executable, *arguments],
        env={**os.environ, "PROTOSOM_SIMD": isa},
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("isa", OTHERS)
def test_kernel_tests_pass_on(isa):
    config = run_python(isa, "-c", "import protosom; protosom.show_config()")
    assert f"kernels: {isa}" in config.stdout
    tests = run_python(isa, "-m", "pytest", "-q", "-x", "-m", "kernel")
    assert tests.returncode == 0, tests.stdout


def test_unknown_instruction_set_is_refused():
    config = run_python("avx9", "-c", "import protosom; protosom.show_config()")
    assert "PROTOSOM_SIMD is 'avx9', but this processor runs only base" in config.stderr
