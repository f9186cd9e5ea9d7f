# Remember the cue in one latched channel that shifts the biases.
task: tmaze-strict
controller: {model: design-space, mirrored: true, neurons: 4, source: dedicated, time: latched, property: bias}
search:
  algorithm: cma-es
  episodes: 4
  generations: 1500
  restart_every: 500
  validate_every: 30
  target_success: 0.95
