"""The survey's jobs, a module per topic. Each has a generator `jobs()`."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    """Our call, beside a peer's for the same work or else our own plain case."""

    name: str
    ours: Callable[[], object]
    rival_name: str
    rival: Callable[[], object]
