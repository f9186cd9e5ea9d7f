# Follow the moving reward of the discrete maze: 60 without learning, 98.8 at best.
task: tmaze-reward
controller: {model: ctrnn, neurons: 8}
search:
  algorithm: ga
  memory: 0.5
  mutation_rate: 0.07
  episodes: 2
  generations: 1000
  validate_every: 25
  validation_episodes: 128
  target_fitness: 97
