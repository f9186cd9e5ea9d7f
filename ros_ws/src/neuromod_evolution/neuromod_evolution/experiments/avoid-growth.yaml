# Evolve the rules by which a network grows, and not its weights. `neuromod regrow` then fits the
# champion to another lidar. It also works with --set controller.model=gasnet-reduced.
task: {name: avoid, steps: 200}
robot: turtlebot3-burger
front_end: {name: sectors, count: 8}
encoding: growth
controller: {model: ctrnn, neurons: 6, mirrored: true}
search: {population: 48, generations: 60, episodes: 4, validation_episodes: 256}
