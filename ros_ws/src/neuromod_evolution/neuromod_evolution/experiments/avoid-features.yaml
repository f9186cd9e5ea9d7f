# Avoid obstacles from 24 yes-or-no features, which are grown from simulated scans first.
# To grow them from your own robot's scans, add --set front_end.bag=BAG.
task: {name: avoid, steps: 200}
robot: turtlebot3-burger
front_end: {name: features, count: 24}
controller: {model: ctrnn, neurons: 4, mirrored: true}
search: {population: 48, generations: 60, episodes: 4, validation_episodes: 256}
