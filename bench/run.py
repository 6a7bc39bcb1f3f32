"""Race protosom against its peers and print a table."""

import argparse
import importlib
import os
import pkgutil
from functools import partial

# These hold the peers' BLAS to older kernels, and are read when NumPy loads.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import race
import races
import tables

import protosom

HEADER = """\
| Work | Fastest peer | Peer | Ours | Ratio | Target | Answer: peer, ours |
|---|---|--:|--:|--:|--:|---|"""


def all_races():
    for module in pkgutil.iter_modules(races.__path__):
        yield from importlib.import_module(f"races.{module.name}").RACES


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} µs"


def table_row(result):
    cells = [
        result.race.name,
        result.peer,
        duration(result.peer_seconds),
        duration(result.our_seconds),
        f"{result.ratio:.1f}×",
        f"{result.race.target:g}×",
        f"{result.race.measure} {result.peer_quality:.5g}, {result.our_quality:.5g}",
    ]
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="part of a race's name")
    parser.add_argument("--data", choices=["groups", "noise"], default="groups")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    make_table = partial(getattr(tables, arguments.data), seed=arguments.seed)

    protosom.show_config()
    print(f"\n{HEADER}")
    for entry in all_races():
        if arguments.only.lower() in entry.name.lower():
            print(table_row(race.run(entry, make_table, arguments.repeats)), flush=True)


if __name__ == "__main__":
    main()
