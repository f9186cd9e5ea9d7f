# A grown retina against raw pixels, and against the filter that it should amount to.
experiment: triangle-retina
set: {task.grid: 18, search: {population: 32, generations: 30, validation_episodes: 64}}
arms:
  retina: {front_end.jitter: 0.2}
  laplacian: {front_end.grown: false}
  pixels: {front_end: none}
baseline: retina
seeds: 15
test_episodes: 128
