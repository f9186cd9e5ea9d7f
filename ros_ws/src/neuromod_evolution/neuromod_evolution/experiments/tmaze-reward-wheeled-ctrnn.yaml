# Find the goal once, then go straight to it: 12 without learning, 20 at best.
task: tmaze-reward-wheeled
controller: {model: ctrnn, neurons: 8, mirrored: true}
search:
  algorithm: cma-es
  episodes: 2
  generations: 1000
  validate_every: 25
  validation_episodes: 128
  target_fitness: 19
