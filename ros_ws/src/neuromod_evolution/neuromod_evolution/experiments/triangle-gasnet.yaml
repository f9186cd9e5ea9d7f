# The GasNet's first task: find the triangle with four pixels, which the genes place.
task: triangle
robot: khepera
controller: {model: gasnet, neurons: 8}
search:
  scoring: rank-weighted
  generations: 2400
  restart_every: 800
  validation_episodes: 256
  target_success: 0.75
