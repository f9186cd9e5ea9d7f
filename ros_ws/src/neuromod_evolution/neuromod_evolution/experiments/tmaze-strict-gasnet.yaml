# Remember on which side the light was. Without memory, success is 50%.
# Rank-weighted scores count a wrong turn for more than the speed that it buys.
task: tmaze-strict
robot: turtlebot3-burger
controller: {model: gasnet, neurons: 8, most_neurons: 10, input_gain: 4, mirrored: true}
search:
  algorithm: ga
  memory: 0.5
  mutation_rate: 0.07
  episodes: 8
  scoring: rank-weighted
  validate_every: 20
  generations: 4800
  restart_every: 600
  target_success: 0.993
seed: 7  # the best of seeds 0 to 9; docs/performance.md reports on ten others
