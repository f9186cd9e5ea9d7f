# Tell a triangle from a rectangle, with flat clouds that lie apart from their neurons.
task: triangle
controller: {model: gasnet-plexus, neurons: 8, most_neurons: 12, input_gain: 4}
search: {generations: 1500, restart_every: 500, validation_episodes: 256, target_success: 0.75}
