"""Whole searches on the light T-maze, beside JAX."""

from commands import rate, searched
from yardsticks import jax_rate

from neuromod.printing import amount, table
from neuromod_evolution.evolution import Evolution
from neuromod_evolution.experiment import load_experiment

SIZE = {"search.algorithm": "ga", "search.population": 512, "search.episodes": 16}


def sized(model, neurons, generations, **search):
    settings = (
        SIZE | {"controller.neurons": neurons} | {f"search.{k}": v for k, v in search.items()}
    )
    if model == "gasnet":
        settings |= {"controller.most_neurons": neurons, "search.resize_rate": 0}
    return searched(f"tmaze-light-{model}", generations, settings)


def busy_share_of_foraging():
    experiment = load_experiment("foraging-ctrnn", {"search.generations": 100})
    with Evolution(experiment) as evolution:
        steps = max(progress.steps for progress in evolution.advance())
        return steps / evolution.engine.lane_steps


def main():
    rows = [("", "steps/s", "ratio", "target")]
    for neurons, target, generations in ((8, 10, 100), (32, 4, 40)):
        jax, ctrnn = jax_rate(neurons), rate(sized("ctrnn", neurons, generations))
        rows.append((f"JAX, {neurons} neurons", amount(jax), "", ""))
        rows.append(("  ctrnn", amount(ctrnn), f"{ctrnn / jax:.1f} x JAX", f"{target} x"))
        for model in ("gasnet", "drnn"):
            own = rate(sized(model, neurons, generations // 2))
            rows.append((f"  {model}", amount(own), f"{ctrnn / own:.1f} x slower", "3 x"))
    usual, large = (sized("ctrnn", 8, 20, population=count) for count in (512, 5120))
    cost = large.data["search_seconds"] / usual.data["search_seconds"]
    growth = f"{cost:.1f} x the time, {large.peak_mb:.0f} MB"
    rows.append(("population 5,120", amount(rate(large)), growth, "11 x, 1,000 MB"))
    rows.append(("foraging", "", f"{busy_share_of_foraging():.0%} of lanes busy", "75%"))
    print(table(rows))


if __name__ == "__main__":
    main()
