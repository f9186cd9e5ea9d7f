"""CPU time to a strict T-maze controller with 95% success, beside neat-python and recurrent PPO.

The peers learn on our Gymnasium environment, on one core like us. Nobody's imports or compiling
count, and the peers' validation does not either. They are stopped at `--times` our median time.
They are no dependencies of the project: pip install neat-python sb3-contrib
"""

import argparse
import math
import random
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from searches import shown, time_to_solution

from neuromod.gym import TaskEnv, TaskVectorEnv
from neuromod.printing import table
from neuromod_evolution.experiment import load_experiment

TASK, TARGET, OUR_SEEDS = "tmaze-strict", 0.95, 9
NEAT_EPISODES, PPO_ENVIRONMENTS, PPO_STEPS = 4, 16, 150


def play(environments, policy, **reset):
    """Run an episode in each environment, all equally long. Return the last `info`."""
    (observations, _), is_over = environments.reset(**reset), False
    while not is_over:
        observations, _, _, truncated, info = environments.step(policy(observations))
        is_over = truncated.all()
    return info


def success(new_policy):
    """Validate on 64 unseen episodes, and if that looks good, on 1,024."""
    for count in (64, 1024):
        share = play(TaskVectorEnv(TASK, count, unseen=True), new_policy(count), seed=0)["success"]
        if share.mean() < 0.85:
            break
    return float(share.mean())


def neat_learner(seed):
    """Recurrent tanh networks, with the settings of neat.cfg. All face the same episodes."""
    import neat

    parts = (neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
    config = neat.Config(neat.DefaultGenome, *parts, str(Path(__file__).with_name("neat.cfg")))
    random.seed(seed)
    population, rng, best = neat.Population(config), np.random.default_rng(seed), []
    environments = TaskVectorEnv(TASK, 2 * config.pop_size * NEAT_EPISODES)

    def policy_of(genomes):
        networks = [neat.nn.RecurrentNetwork.create(genome, config) for genome in genomes]

        def policy(observations):
            actions = np.zeros((len(observations), 2))
            actions[: len(networks)] = [
                network.activate(row)
                for network, row in zip(networks, observations.tolist(), strict=False)
            ]
            return actions

        return policy

    def score(pairs, _):
        genomes = [genome for _, genome in pairs]  # their number varies a little
        episodes = rng.integers(2**29) + np.arange(environments.num_envs) % NEAT_EPISODES
        policy = policy_of([genome for genome in genomes for _ in range(NEAT_EPISODES)])
        fitness = play(environments, policy, options={"episode": episodes})["fitness"]
        for genome, own in zip(genomes, fitness.reshape(-1, NEAT_EPISODES), strict=False):
            genome.fitness = float(own.mean())
        best[:] = [max(genomes, key=lambda genome: genome.fitness)]

    return lambda: population.run(score, 1), lambda count: policy_of(best * count)


def ppo_learner(seed):
    """sb3-contrib's RecurrentPPO with an LSTM of 32 units, on normalised rewards."""
    import torch
    from sb3_contrib import RecurrentPPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    torch.set_num_threads(1)
    environments = DummyVecEnv([lambda: TaskEnv(TASK)] * PPO_ENVIRONMENTS)
    model = RecurrentPPO(
        "MlpLstmPolicy",
        VecNormalize(environments, norm_obs=False),
        learning_rate=1e-3,
        n_steps=PPO_STEPS,
        batch_size=4 * PPO_STEPS,
        n_epochs=4,
        policy_kwargs={"lstm_hidden_size": 32, "net_arch": [32], "log_std_init": -0.5},
        seed=seed,
    )

    def new_policy(_):
        memory = None

        def policy(observations):
            nonlocal memory
            actions, memory = model.predict(observations, memory, deterministic=True)
            return actions

        return policy

    return lambda: model.learn(
        2 * PPO_ENVIRONMENTS * PPO_STEPS, reset_num_timesteps=False
    ), new_policy


def peer_time(learn, new_policy, cap_s):
    """Return the seconds to the target, infinite if over the cap, and the best success seen."""
    seconds, best = 0.0, 0.0
    while seconds < cap_s and best < TARGET:
        begin = time.process_time()
        learn()
        seconds += time.process_time() - begin
        best = max(best, success(new_policy))
    return seconds if best >= TARGET else math.inf, best


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="for each peer")
    parser.add_argument("--times", type=float, default=25)
    options = parser.parse_args()
    changes = {"search.target_success": TARGET}
    experiments = (
        load_experiment(f"{TASK}-ctrnn", changes | {"seed": s}) for s in range(OUR_SEEDS)
    )
    ours = float(np.median([time_to_solution(experiment, 5)[0] for experiment in experiments]))
    rows = [("", "seeds", "median time", "best success", "times ours", "target")]
    rows.append(("neuromod", str(OUR_SEEDS), shown(ours, 5), "", "", ""))
    cap_s = options.times * min(ours, 5)
    for name, module, learner in (
        ("neat-python", "neat", neat_learner),
        ("recurrent PPO", "sb3_contrib", ppo_learner),
    ):
        if find_spec(module) is None:
            rows.append((name, "0", "not installed", "", "", "20"))
            continue
        times, best = np.transpose([peer_time(*learner(s), cap_s) for s in range(options.seeds)])
        median = float(np.median(times))
        ratio = (
            f"{'over ' * math.isinf(median)}{(cap_s if math.isinf(median) else median) / ours:.0f}"
        )
        rows.append(
            (name, str(options.seeds), shown(median, cap_s), f"{best.max():.0%}", ratio, "20")
        )
    print(table(rows))


if __name__ == "__main__":
    main()
