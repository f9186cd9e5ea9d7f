# Settle into a square wave from a random start, under Buckley's GA.
task: pattern-buckley
controller: {model: ctrnn-homeostatic, neurons: 4, centre_crossing: true, weight_limit: 8, start_noise: 1}
search:
  algorithm: tournament
  episodes: 2
  generations: 2000
  validation_episodes: 64
  target_fitness: 0.98
