# Remember the cue in a second echelon that runs on events.
task: tmaze-strict
controller: {model: echelons, mirrored: true}
search:
  algorithm: cma-es
  episodes: 4
  generations: 1500
  restart_every: 500
  validate_every: 30
  target_success: 0.95
