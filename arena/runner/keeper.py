"""The program that the runner starts for each worker. `arena.system.keeper` says how it guards the worker."""

from arena.system import keeper


def _serve() -> None:
    from arena.runner.worker import serve  # The keeper stays small, because only the worker loads this.

    serve()


if __name__ == "__main__":
    keeper.keep(_serve)
