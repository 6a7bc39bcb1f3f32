"""How one race is run: the same work on each side, in turn, best of several runs."""

import time
from collections.abc import Callable
from dataclasses import dataclass

PAUSE = (
    0.25  # Idle OpenMP threads spin for a while, and would slow the next contestant.
)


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
class Result:
    race: Race
    peer: str
    peer_seconds: float
    our_seconds: float
    peer_quality: float
    our_quality: float

    @property
    def ratio(self):
        return self.peer_seconds / self.our_seconds


def run(race, make_table, repeats):
    heat = race.prepare(make_table)
    contestants = {"protosom": heat.ours, **heat.peers}
    seconds = dict.fromkeys(contestants, float("inf"))
    answers = {}
    for _ in range(repeats):
        for name, contestant in contestants.items():
            time.sleep(PAUSE)
            start = time.perf_counter()
            for _ in range(heat.calls):
                answer = contestant()
            seconds[name] = min(
                seconds[name], (time.perf_counter() - start) / heat.calls
            )
            answers[name] = answer
    peer = min(heat.peers, key=seconds.get)
    return Result(
        race,
        peer,
        seconds[peer],
        seconds["protosom"],
        heat.quality(answers[peer]),
        heat.quality(answers["protosom"]),
    )
