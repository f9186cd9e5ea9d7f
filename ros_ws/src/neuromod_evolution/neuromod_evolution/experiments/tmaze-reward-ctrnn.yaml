# Follow the moving reward of the discrete maze: 60 without learning, 98.8 at best.
# Lives of 12 trials come first: in them, noticing a move earns far more.
task: tmaze-reward
controller: {model: ctrnn, neurons: 6, weight_limit: 30, slowest: 2}
search:
  algorithm: ga
  memory: 0.5
  mutation_rate: 0.07
  episodes: 2
  generations: 100
  validate_every: 25
  validation_episodes: 128
  target_fitness: 97
stages:
  - task: {trials: 12, block: 4, jitter: 1}
    search: {episodes: 4, mutation_size: 0.2, generations: 12000, restart_every: 500, target_fitness: 9.7}
