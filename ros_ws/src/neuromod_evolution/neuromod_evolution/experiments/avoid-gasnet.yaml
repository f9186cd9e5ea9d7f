# Go fast and straight among random obstacles, touching nothing.
# Not mirrored: mirrored GasNets stalled below half the top speed.
task: avoid
controller: {model: gasnet, neurons: 6, most_neurons: 10, input_gain: 4}
search:
  algorithm: ga
  memory: 0.5
  mutation_rate: 0.07
  episodes: 8
  generations: 300
  validate_every: 25
