# Turn into the opening, or pass it, as the cue says. Chance is 50%.
task: tmaze-side-opening
controller: {model: ctrnn, neurons: 8, mirrored: true}
search:
  algorithm: cma-es
  episodes: 8
  scoring: rank-weighted
  validate_every: 20
  generations: 3600
  restart_every: 1200
  target_success: 0.95
