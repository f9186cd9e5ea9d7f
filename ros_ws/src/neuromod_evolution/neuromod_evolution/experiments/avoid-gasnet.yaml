# Go fast and straight among random obstacles, touching nothing.
task: avoid
controller: {model: gasnet, neurons: 6, most_neurons: 10, input_gain: 4, mirrored: true}
search:
  algorithm: ga
  memory: 0.5
  mutation_rate: 0.07
  episodes: 8
  generations: 150
  validate_every: 25
