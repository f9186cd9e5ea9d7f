# Heerebout and Phaf's network that can oscillate: 37 genes and their GA.
task: foraging
controller: {model: dual-route-context, mirrored: true}
search: {algorithm: heerebout, generations: 1000, validation_episodes: 128, target_fitness: 20000}
