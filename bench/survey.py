"""Time every feature on many kinds of input, to find what is too slow."""

import argparse
import importlib
import pkgutil

import fair_play  # noqa: F401
import jobs
from race import best_times
from results import duration


def main():
    topics = [module.name for module in pkgutil.iter_modules(jobs.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", default=topics, help=", ".join(topics))
    parser.add_argument("--only", default="", help="part of a job's name")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    print("| Job | Ours | Against | Its time | Ratio |\n|---|--:|---|--:|--:|")
    for topic in arguments.topics:
        for job in importlib.import_module(f"jobs.{topic}").jobs():
            if arguments.only.lower() in job.name.lower():
                ours, rival = best_times([job.ours, job.rival], arguments.rounds)
                cells = duration(ours), job.rival_name, duration(rival)
                print(
                    "",
                    job.name,
                    *cells,
                    f"{rival / ours:.2f}×",
                    "",
                    sep=" | ",
                    flush=True,
                )


if __name__ == "__main__":
    main()
