"""The action space of a game whose actions have several parts.

Training libraries pickle it into the models that they save, so the class must keep its name and its module.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray


class Choices(spaces.MultiDiscrete):
    """Also samples from one flat mask. Gymnasium wants a mask for each part, and there can be thousands."""

    def sample(self, mask: Any = None, *more: Any, **keywords: Any) -> NDArray[Any]:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, *more, **keywords)
        offered = np.flatnonzero(mask)
        starts = np.cumsum(self.nvec) - self.nvec
        counts = np.add.reduceat(mask != 0, starts, dtype=np.int64)
        picks = np.cumsum(counts) - counts + (self.np_random.random(len(counts)) * counts).astype(np.int64)
        choice = np.zeros_like(self.nvec)
        some = counts > 0
        choice[some] = offered[picks[some]] - starts[some]
        return choice
