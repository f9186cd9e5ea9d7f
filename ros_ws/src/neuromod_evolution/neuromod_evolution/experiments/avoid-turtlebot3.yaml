# Wander without touching anything, from the lidar alone: a first controller for a real TurtleBot3.
# Without the berth (0.29 m), champions graze things; without mirroring, they always turn one way.
task: {name: avoid, berth: 8}
robot: turtlebot3-burger
controller: {model: ctrnn, neurons: 6, mirrored: true}
search: {population: 128, generations: 150, episodes: 16, target_success: 0.998, target_fitness: 0.68}
