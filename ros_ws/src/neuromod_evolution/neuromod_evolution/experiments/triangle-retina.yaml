# Find the triangle from the edges that a grown retina sees, in 8 strips of the image.
task: {name: triangle, grid: 32}
front_end: {name: retina, columns: 8}
controller: {model: ctrnn, neurons: 4, mirrored: true}
search: {population: 48, generations: 60, episodes: 4, validation_episodes: 256}
