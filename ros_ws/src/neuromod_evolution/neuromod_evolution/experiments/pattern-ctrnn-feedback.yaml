# Ten ones and four zeros, from neurons that feedback units hold back.
task: {name: pattern, ones: 10, zeros: 4}
controller: {model: ctrnn-feedback, neurons: 4}
search: {population: 256, episodes: 1, validation_episodes: 1, generations: 2000, target_fitness: 1}
