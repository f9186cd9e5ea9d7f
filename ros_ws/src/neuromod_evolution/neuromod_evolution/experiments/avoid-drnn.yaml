# Go fast and straight among random obstacles, touching nothing.
task: avoid
controller: {model: drnn, neurons: 6, evolve_w0: true, mirrored: true}
search: {algorithm: cma-es, episodes: 8, generations: 150, validate_every: 25}
