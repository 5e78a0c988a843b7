"""Train a Tron policy against `baseline` on one core, and save it as policy.zip beside this file."""

import sys
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from window import Window

from arena import rl

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
torch.set_num_threads(1)
envs = make_vec_env(lambda: rl.gym_env("tron", opponents=["baseline"]), n_envs=32)
model = MaskablePPO(
    "MultiInputPolicy",
    envs,
    policy_kwargs={"features_extractor_class": Window, "net_arch": [128, 64], "activation_fn": torch.nn.ReLU},
    learning_rate=lambda share_left: 1e-3 * share_left,
    n_steps=128,
    batch_size=512,
    n_epochs=3,
    seed=0,
    verbose=1,
)
model.learn(steps, log_interval=20)
model.save(Path(__file__).with_name("policy.zip"))
envs.close()
