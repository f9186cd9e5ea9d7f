# Learn what shuffled actions do, with maps of four neurons.
task: shuffled-actions
controller: {model: modulatory-maps, nodes: 2}
search: {episodes: 16, generations: 400, validation_episodes: 256, target_fitness: 6}
