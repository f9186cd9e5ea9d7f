# The fixed-weight control for peg-drnn. The task needs no memory.
task: peg
robot: khepera
controller: {model: feedforward, neurons: 4, mirrored: true}
search: {population: 100, generations: 500, episodes: 8, target_success: 0.95}
