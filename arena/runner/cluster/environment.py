"""Dask sets variables for its workers' own sake. A bot must not play differently there because of them."""

import os

_SET_BY_DASK = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MALLOC_TRIM_THRESHOLD_",
    "PYTHONHASHSEED",
    "DASK_INTERNAL_INHERIT_CONFIG",
    "DASK_SCHEDULER_ADDRESS",
    "__DASK_PARENT_PID",
)


def client_variables() -> dict[str, str]:
    """The values that these variables have for a local bot. A worker cannot tell Dask's from its user's."""
    return {name: os.environ[name] for name in _SET_BY_DASK if name in os.environ}


def without_dask(from_client: dict[str, str]) -> dict[str, str]:
    """This worker's environment, with the client's values in place of Dask's."""
    return {name: value for name, value in os.environ.items() if name not in _SET_BY_DASK} | from_client
