# Follow the moving reward of the single maze: 60 without learning, 98.8 at best.
task: tmaze-reward
controller: {model: modulatory, most_neurons: 4}
search:
  algorithm: soltoggio
  episodes: 2
  generations: 600
  validation_episodes: 128
  target_fitness: 97
