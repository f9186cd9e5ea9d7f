# Keep two stores full, with a modulator from the middle layer to the outputs.
task: resources
controller: {model: secretors}
search: {population: 32, episodes: 8, generations: 40, validation_episodes: 64}
