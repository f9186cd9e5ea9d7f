# Go fast and straight among random obstacles, touching nothing.
task: avoid
controller: {model: ctrnn, neurons: 6, mirrored: true}
search: {algorithm: cma-es, episodes: 8, generations: 150, validate_every: 25}
