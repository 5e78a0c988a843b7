"""A shipment packs a run's bots, and sends them to a cluster."""

from pathlib import Path

from msgspec import structs

from arena.entrants.recipe import Recipe
from arena.entrants.staging import Staged
from arena.match.spec import Program
from arena.runner.cluster.connection import Connection
from arena.runner.cluster.executor import Cluster
from arena.runner.cluster.parcels import pack, stand_in
from arena.runner.cluster.second_opinion import SecondOpinion
from arena.runner.listener import Listener
from arena.runner.workers import Workers


class Shipment:
    def __init__(self, link: Connection, *, rebuild: bool) -> None:
        self._link, self._rebuild = link, rebuild
        self._parcels: dict[Recipe, bytes] = {}

    def pack(self, recipe: Recipe, copy: Path, pins: tuple[str, ...]) -> None:
        """Take a bot's copy before it is built, since each worker builds its own, from the same packages."""
        self._parcels[recipe] = pack(structs.replace(recipe, requirements=pins), copy, rebuild=self._rebuild)

    def send(
        self, staged: dict[Recipe, Staged], local: Workers, max_matches: int | None, listener: Listener
    ) -> tuple[dict[Recipe, Program], Cluster]:
        """Return stand-ins for the bots' programs, and the executor that plays them."""
        programs = {recipe: each.program for recipe, each in staged.items() if each.program}
        stand_ins = {recipe: stand_in(number) for number, recipe in enumerate(programs)}
        parcels = [self._parcels[recipe] for recipe in programs]
        opinion = SecondOpinion(local, list(programs.values()))
        logs = [staged[recipe].log for recipe in programs]
        return stand_ins, Cluster(self._link, parcels, logs, opinion, local.clock, max_matches, listener)
