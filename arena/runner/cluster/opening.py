"""Starts a run on a cluster. The client stages and builds as in a local run, so it alone decides who is absent."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.entrants.building import Staged, stage
from arena.entrants.recipe import Recipe
from arena.runner.cluster.connection import connect
from arena.runner.cluster.executor import Cluster
from arena.runner.cluster.parcels import pack, stand_in
from arena.runner.cluster.second_opinion import SecondOpinion
from arena.runner.workers import Workers
from arena.views.progress import say


@contextmanager
def open_cluster(
    address: str, most: int | None, recipes: Collection[Recipe], folder: Path
) -> Iterator[tuple[dict[Recipe, Staged], Cluster]]:
    parcels: dict[Recipe, bytes] = {}

    def keep(recipe: Recipe, copy: Path) -> None:
        parcels[recipe] = pack(recipe, copy)

    with connect(address) as link, Workers() as local, stage(recipes, folder, local, say, keep) as staged:
        programs = {recipe: each.program for recipe, each in staged.items() if each.program}
        portable = {
            recipe: staged[recipe]._replace(program=stand_in(number))
            for number, recipe in enumerate(programs)
        }
        opinion = SecondOpinion(local, list(programs.values()))
        yield (
            staged | portable,
            Cluster(link, [parcels[each] for each in programs], opinion, local.clock, most),
        )
