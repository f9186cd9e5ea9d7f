# Eat plants and flee predators by smell. The scripted policy earns about 57,000.
task: foraging
controller: {model: ctrnn, neurons: 4, mirrored: true}
search:
  algorithm: cma-es
  episodes: 4
  generations: 1500
  restart_every: 500
  validate_every: 25
  validation_episodes: 256
  target_fitness: 70000
