# Learn the way to a goal by temporal differences. Nothing evolves.
task: gridworld
controller: {model: actor-critic}
search: {population: 2, generations: 1, episodes: 8, candidates: 1}
