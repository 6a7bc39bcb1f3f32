"""How one race is run: the same work on each side, in turn, best of several runs."""

import ctypes
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# Idle OpenMP threads spin for a while, and would slow the next contestant.
PAUSE = 0.25


@dataclass(frozen=True)
class Heat:
    """Contestants on one input. `quality` scores an answer, lower being better."""

    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]]
    quality: Callable[[object], float]
    calls: int = 1  # Per timing, for work too short to time alone.


@dataclass(frozen=True)
class Race:
    """`prepare` takes a maker of tables, (n, p, dtype) -> array."""

    name: str
    target: float
    measure: str
    prepare: Callable[[Callable], Heat]


@dataclass(frozen=True)
class Entry:
    """How one contestant did."""

    name: str
    seconds: float
    megabytes: float  # At the peak, beyond what the process held before.
    quality: float


@dataclass(frozen=True)
class Result:
    race: Race
    peer: Entry  # The fastest.
    ours: Entry

    @property
    def ratio(self):
        return self.peer.seconds / self.ours.seconds


def memory(field):
    """A line of Linux's account of this process, in megabytes."""
    return (
        int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])
        * 1024
        / 1e6
    )


def best_times(works, rounds):
    """The quickest call of each. They take turns, so that all meet the same noise."""
    best = [float("inf")] * len(works)
    for _ in range(rounds):
        for i, work in enumerate(works):
            time.sleep(PAUSE / 2)
            spent = 0
            while spent < 0.03:
                start = time.perf_counter()
                work()
                seconds = time.perf_counter() - start
                best[i] = min(best[i], seconds)
                spent += seconds
    return best


def run_once(contestant, calls):
    """Return the seconds, the megabytes and the answer."""
    ctypes.CDLL(None).malloc_trim(0)  # Or freed memory would be reused unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = memory("VmRSS")
    time.sleep(PAUSE)
    start = time.perf_counter()
    for _ in range(calls):
        answer = contestant()
    seconds = (time.perf_counter() - start) / calls
    return seconds, max(0, memory("VmHWM") - before), answer


def run(race, make_table, repeats):
    heat = race.prepare(make_table)
    contestants = {"protosom": heat.ours, **heat.peers}
    runs = {name: [] for name in contestants}
    for _ in range(repeats):
        for name, contestant in contestants.items():
            runs[name].append(run_once(contestant, heat.calls))

    def entry(name):
        seconds, megabytes, answers = zip(*runs[name], strict=True)
        return Entry(name, min(seconds), min(megabytes), heat.quality(answers[-1]))

    return Result(
        race,
        min(map(entry, heat.peers), key=lambda peer: peer.seconds),
        entry("protosom"),
    )
