"""The policy that train.py saved, as a bot."""

from pathlib import Path

import torch
import window  # noqa: F401 (The saved policy needs this module, and the import makes Arena copy it.)
from sb3_contrib import MaskablePPO

from arena import rl, sdk

torch.set_num_threads(1)
MODEL = MaskablePPO.load(Path(__file__).with_name("policy.zip"), device="cpu")


class Trained(rl.PolicyBot):
    env = rl.gym_env("tron")

    def choose(self, observation):
        return MODEL.predict(observation, action_masks=observation["action_mask"], deterministic=True)[0]


if __name__ == "__main__":
    sdk.run(Trained)
