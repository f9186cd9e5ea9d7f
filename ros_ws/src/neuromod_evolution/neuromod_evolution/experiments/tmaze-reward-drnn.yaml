# Follow the moving reward of the discrete maze: 60 without learning, 98.8 at best.
task: tmaze-reward
controller: {model: drnn, neurons: 6, evolve_w0: true}
search:
  algorithm: ga
  memory: 0.5
  mutation_rate: 0.07
  episodes: 2
  generations: 1000
  validate_every: 25
  validation_episodes: 128
  target_fitness: 97
