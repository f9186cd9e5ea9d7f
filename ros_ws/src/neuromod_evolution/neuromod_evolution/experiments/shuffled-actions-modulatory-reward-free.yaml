# Chase prey with shuffled actions, and no reward to learn from.
task: shuffled-actions
controller: {model: modulatory-reward-free, neurons: 6, most_neurons: 8}
search:
  algorithm: soltoggio
  precision: 60
  population: 100
  episodes: 16
  generations: 500
  validation_episodes: 256
  target_fitness: 6
