# Buckley's benchmark: four nodes, a random start and his own GA, on one of his patterns.
task: {name: pattern-buckley, period: 20, negative: 8}
controller: {model: gasnet-reduced, neurons: 4, start_noise: 1}
search: {algorithm: tournament, generations: 4000, episodes: 1, validation_episodes: 20, restart_every: 1000, target_success: 1}
