"""Race protosom against its peers and print a table. Linux only."""

import argparse
import importlib
import pkgutil
from functools import partial

import fair_play  # noqa: F401
import race
import races
import results
import tables


def all_races():
    for module in pkgutil.iter_modules(races.__path__):
        yield from importlib.import_module(f"races.{module.name}").RACES


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="part of a race's name")
    parser.add_argument("--data", choices=["groups", "noise"], default="groups")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--write", action="store_true", help="update docs/performance.md"
    )
    arguments = parser.parse_args()
    if arguments.write and (arguments.only or arguments.data != "groups"):
        parser.error("--write needs all the races, on the usual data")
    make_table = partial(getattr(tables, arguments.data), seed=arguments.seed)

    print(f"{results.machine()}\n\n{results.HEADER}")
    finished = []
    for entry in all_races():
        if arguments.only.lower() in entry.name.lower():
            finished.append(race.run(entry, make_table, arguments.repeats))
            print(results.table_row(finished[-1]), flush=True)
    if arguments.write:
        results.write_page(finished, arguments.repeats)


if __name__ == "__main__":
    main()
