"""The PyBullet engine beside the usual way, and champions on each physics."""

from commands import rate, searched
from yardsticks import pybullet_rate

import neuromod
from neuromod.printing import amount, number, table

EPISODES = {"tmaze-light-ctrnn": 512, "tmaze-strict-gasnet": 256, "foraging-gasnet": 128}


def speed():
    settings = {"engine": "pybullet", "search.population": 32, "search.episodes": 4}
    ours = rate(searched("tmaze-light-ctrnn", 3, settings | {"search.validation_episodes": 16}))
    usual = pybullet_rate()
    return [
        ("", "steps/s", "ratio", "target"),
        ("one robot a client at 240 Hz", amount(usual), "", ""),
        ("a search on our engine", amount(ours), f"{ours / usual:.1f} x", "4 x"),
    ]


def agreement():
    rows = [("success, fitness", "planar", "PyBullet", "PyBullet at 240 Hz")]
    for champion, episodes in EPISODES.items():
        scores = (
            neuromod.evaluate(champion, engine, episodes, overrides=settings, baseline=False)
            for engine, settings in (
                ("planar", {}),
                ("pybullet", {}),
                ("pybullet", {"engine.physics_hz": 240}),
            )
        )
        rows.append((champion, *(f"{s.success:.1%}, {number(s.fitness)}" for s in scores)))
    return rows


def main():
    print(table(speed()), flush=True)
    print(table(agreement()))


if __name__ == "__main__":
    main()
