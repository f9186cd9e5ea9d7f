# Remember the cue in weights that a context network rewrites in every step.
task: tmaze-strict
controller: {model: scn, mirrored: true}
search:
  algorithm: cma-es
  episodes: 4
  generations: 1500
  restart_every: 500
  validate_every: 30
  target_success: 0.95
