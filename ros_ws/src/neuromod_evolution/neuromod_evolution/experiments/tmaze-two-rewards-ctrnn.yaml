# Learn which end pays more, with fixed weights. A GA settles for one end here; CMA-ES does not.
task: tmaze-two-rewards
robot: khepera
controller: {model: ctrnn, neurons: 6}
search: {algorithm: cma-es, generations: 1000, episodes: 4, validation_episodes: 64, target_fitness: 17}
