# Drive to the better arm, with one plastic decision neuron: 12 without learning.
task: tmaze-two-rewards
controller: {model: modulatory-restricted}
search:
  algorithm: soltoggio
  precision: 60
  population: 100
  episodes: 4
  generations: 150
  validation_episodes: 64
  target_fitness: 16
