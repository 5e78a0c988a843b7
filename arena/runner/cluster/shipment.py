"""A shipment packs a run's bots, and sends them to a cluster."""

from pathlib import Path

from arena.entrants.building import Staged
from arena.entrants.recipe import Recipe
from arena.runner.cluster.connection import Connection
from arena.runner.cluster.executor import Cluster
from arena.runner.cluster.parcels import pack, stand_in
from arena.runner.cluster.second_opinion import SecondOpinion
from arena.runner.listener import Listener
from arena.runner.workers import Workers


class Shipment:
    def __init__(self, link: Connection) -> None:
        self._link = link
        self._parcels: dict[Recipe, bytes] = {}

    def pack(self, recipe: Recipe, copy: Path) -> None:
        """Take a bot's copy before it is built, since each worker builds its own."""
        self._parcels[recipe] = pack(recipe, copy)

    def send(
        self, staged: dict[Recipe, Staged], local: Workers, max_matches: int | None, listener: Listener
    ) -> tuple[dict[Recipe, Staged], Cluster]:
        """Return the bots with stand-ins for their programs, and the executor that plays them."""
        programs = {recipe: each.program for recipe, each in staged.items() if each.program}
        portable = {
            recipe: staged[recipe]._replace(program=stand_in(number))
            for number, recipe in enumerate(programs)
        }
        parcels = [self._parcels[recipe] for recipe in programs]
        opinion = SecondOpinion(local, list(programs.values()))
        return staged | portable, Cluster(self._link, parcels, opinion, local.clock, max_matches, listener)
