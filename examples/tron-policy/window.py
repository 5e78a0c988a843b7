"""The policy's features: the cells around its own head, so that what it learns holds anywhere on the board."""

import torch
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

RADIUS = 6
SIDE = 2 * RADIUS + 1


class Window(BaseFeaturesExtractor):
    def __init__(self, observation_space):
        super().__init__(observation_space, features_dim=2 * SIDE * SIDE)

    def forward(self, observations):
        blocked, head, other_heads = observations["observation"].unbind(1)
        rows, cols = torch.unravel_index(head.flatten(1).argmax(1), head.shape[1:])
        # The padding is 0, so free cells are shown in place of blocked ones.
        planes = torch.nn.functional.pad(torch.stack([1 - blocked, other_heads], 1), [RADIUS] * 4)
        windows = planes.unfold(2, SIDE, 1).unfold(3, SIDE, 1)
        return windows[torch.arange(len(planes)), :, rows, cols].flatten(1)
