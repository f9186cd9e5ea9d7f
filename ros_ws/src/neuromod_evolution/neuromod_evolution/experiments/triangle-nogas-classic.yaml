# Tell a triangle from a rectangle, with the classic GasNet's wiring without gas.
task: triangle
controller: {model: nogas-classic, neurons: 8, most_neurons: 12, input_gain: 4}
search: {generations: 1500, restart_every: 500, validation_episodes: 256, target_success: 0.75}
