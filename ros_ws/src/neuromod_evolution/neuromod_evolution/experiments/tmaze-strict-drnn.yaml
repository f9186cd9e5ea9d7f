# Remember on which side the light was. Without memory, success is 50%.
# Rank-weighted scores count a wrong turn for more than the speed that it buys.
task: tmaze-strict
controller: {model: drnn, neurons: 6, evolve_w0: true, mirrored: true}
search:
  algorithm: cma-es
  episodes: 8
  scoring: rank-weighted
  validate_every: 20
  generations: 9600
  restart_every: 1200
  target_success: 0.993
