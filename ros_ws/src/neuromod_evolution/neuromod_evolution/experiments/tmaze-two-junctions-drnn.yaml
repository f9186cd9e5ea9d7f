# Two cues and two junctions in series. Chance is 25%.
task: tmaze-two-junctions
controller: {model: drnn, neurons: 6, evolve_w0: true, mirrored: true}
search:
  algorithm: cma-es
  episodes: 8
  scoring: rank-weighted
  validate_every: 20
  generations: 3600
  restart_every: 1200
  target_success: 0.95
