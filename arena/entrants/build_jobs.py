"""Has the workers run the commands that build bots and their environments."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol, TypeAlias

from arena.errors import ArenaError
from arena.match.build import BuildRecord, BuildSpec

OnBuild: TypeAlias = Callable[[str, Sequence[str]], None]
"""Called with a bot's folder and its build command, just before the build."""


class Builder(Protocol):
    """The workers that run the builds."""

    def run(self, jobs: Iterable[BuildSpec]) -> Iterator[object]: ...

    def close(self) -> None: ...


def run_builds(jobs: Mapping[Path, BuildSpec], workers: Builder) -> Iterator[tuple[Path, BuildRecord]]:
    """Run the job of each entry of a cache, and yield the records as the jobs end."""
    entries = {job.id: entry for entry, job in jobs.items()}
    for outcome in workers.run(jobs.values()) if jobs else ():
        if not isinstance(outcome, BuildRecord):
            raise ArenaError(f"a build went wrong inside Arena: {outcome}")
        yield entries[outcome.id], outcome
