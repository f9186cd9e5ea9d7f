# Learn which flowers hold more nectar: 190 without learning, under 270 with.
task: bee
controller: {model: modulatory, neurons: 3, most_neurons: 4}
search:
  algorithm: soltoggio
  precision: 60
  population: 100
  episodes: 2
  generations: 300
  validation_episodes: 32
  target_fitness: 220
