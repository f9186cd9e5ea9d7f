# Forage in time, with a hormone that eating releases.
task: survival
controller: {model: hormone}
search: {episodes: 8, generations: 150, validation_episodes: 256, target_fitness: 1100}
