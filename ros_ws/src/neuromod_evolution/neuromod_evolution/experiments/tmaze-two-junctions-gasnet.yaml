# Two cues and two junctions in series. Chance is 25%.
task: tmaze-two-junctions
controller: {model: gasnet, neurons: 8, most_neurons: 10, input_gain: 4, mirrored: true}
search:
  algorithm: ga
  memory: 0.5
  mutation_rate: 0.07
  episodes: 8
  scoring: rank-weighted
  validate_every: 20
  generations: 1800
  restart_every: 600
  target_success: 0.95
