# Learn exclusive or from a reward for each spike. Nothing evolves.
task: xor
controller: {model: reward-stdp}
search: {population: 2, generations: 1, episodes: 8, candidates: 1, validation_episodes: 16}
