"""Chooses the files of a build. Everything else about the package is in pyproject.toml."""

import shutil
import tomllib
from pathlib import Path

from setuptools import find_namespace_packages, setup
from setuptools.command.build_py import build_py


def packages() -> list[str]:
    """Users keep their own bots in bots/, so only the folders that an entry point names are taken from there."""
    groups = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]["entry-points"]
    modules = {value.partition(":")[0] for group in groups.values() for value in group.values()}
    bots = sorted({module.split(".")[2] for module in modules if module.startswith("arena.bots.")})
    folders = {"arena": "arena", "arena.games": "games"} | {
        f"arena.bots.{name}": f"bots/{name}" for name in bots
    }
    links = ["games", "games.*", "bots", "bots.*"]
    below = [
        f"{package}.{name}"
        for package, folder in folders.items()
        for name in find_namespace_packages(folder, exclude=links)
    ]
    return ["arena.bots", *folders, *below]


class BuildPy(build_py):
    def run(self) -> None:
        # Setuptools would otherwise ship the modules that an earlier build in this folder left behind.
        shutil.rmtree(Path(self.build_lib, "arena"), ignore_errors=True)
        super().run()

    def find_package_modules(self, package: str, package_dir: str) -> list[tuple[str, str, str]]:
        if package == "arena.bots":
            return [(package, name, f"bots/{name}.py") for name in ("__init__", "budget", "monte_carlo")]
        return super().find_package_modules(package, package_dir)


setup(packages=packages(), cmdclass={"build_py": BuildPy})
