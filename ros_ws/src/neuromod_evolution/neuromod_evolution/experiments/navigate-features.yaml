# Follow a path through rooms and corridors, from 24 yes-or-no features of the lidar's scans.
# To grow them from your own robot's scans, add --set front_end.bag=BAG.
task:
  name: navigate
  generators: [rooms, corridors]
  worlds: 64
  sectors: 36
  practice: {patience_s: 10}
robot: turtlebot3-burger
front_end: {name: features, count: 24}
controller: {model: ctrnn, neurons: 4, mirrored: true}
search:
  algorithm: cma-es
  population: 32
  episodes: 8
  generations: 200
  validate_every: 25
  validation_episodes: 256
