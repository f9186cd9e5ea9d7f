# Turn towards the side on which a light shone. Following that wall is enough.
# This is the speed benchmark, so it keeps the GA.
task: tmaze-light
controller: {model: ctrnn, neurons: 8, mirrored: true}
search:
  algorithm: ga
  memory: 0.5
  scoring: rank-weighted
  generations: 1200
  restart_every: 400
  target_success: 0.995
  target_fitness: 200
