# Heerebout and Phaf's control: 19 genes and their GA.
task: foraging
controller: {model: dual-route, mirrored: true}
search: {algorithm: heerebout, generations: 1000, validation_episodes: 128, target_fitness: 20000}
