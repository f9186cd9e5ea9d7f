# Remember being inside the zone, in weights that a decision unit rewrites.
task: zone
controller: {model: escn, mirrored: true}
search: {episodes: 4, generations: 300, validation_episodes: 128, target_fitness: 3}
