# Eleven ones and seven zeros, timed by gas that has no geometry.
task: {name: pattern, ones: 11, zeros: 7}
controller: {model: gasnet-nonspatial, neurons: 6, most_neurons: 8}
search: {population: 256, episodes: 1, validation_episodes: 1, generations: 2000, target_fitness: 1}
