# Learn which colour to find and which to flee. Nothing evolves.
task: colour-panels
controller: {model: brain-centres}
search: {population: 2, generations: 1, episodes: 8, candidates: 1}
