# Collect the objects inside a zone whose border alone can be seen.
task: zone
robot: khepera
controller: {model: ctrnn, neurons: 6, mirrored: true}
search: {population: 100, generations: 300, episodes: 4, validation_episodes: 256, target_fitness: 3}
