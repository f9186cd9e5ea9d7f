# Follow a planner's path with a TurtleBot3, round obstacles that the map lacks and with drifting
# odometry. It trains on generated worlds; add --set task.maps=MAP.yaml to use your own.
task:
  name: navigate
  obstacles: 4
  practice: {margin_m: 0.03, patience_s: 30}
robot: turtlebot3-burger
controller: {model: wayfinder, neurons: 8, mirrored: true}
search:
  algorithm: openai-es
  population: 256
  episodes: 8
  generations: 700
  annealing: 700
  initial_spread: 0.05
  sigma: 0.0125
  learning_rate: 0.0025
  weight_decay: 0.006
  validate_every: 50
  validation_episodes: 2048
