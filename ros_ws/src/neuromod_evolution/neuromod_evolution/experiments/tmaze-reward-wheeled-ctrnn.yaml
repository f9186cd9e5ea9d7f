# Find the goal once, then go straight to it: 12 without learning, 20 at best.
task: tmaze-reward-wheeled
controller: {model: ctrnn, neurons: 8, mirrored: false}
search:
  algorithm: ga
  memory: 0.5
  mutation_rate: 0.07
  episodes: 2
  generations: 1000
  validate_every: 25
  validation_episodes: 128
  target_fitness: 19
