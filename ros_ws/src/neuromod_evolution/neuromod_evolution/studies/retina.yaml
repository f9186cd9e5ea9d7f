# A grown retina against raw pixels, and against the filter that it should amount to.
# `neuromod reproduce retina-survives-dead-pixels` tries the champions in glare and with dead pixels.
experiment: triangle-retina
set: {search: {population: 32, generations: 80, validate_every: 20, validation_episodes: 64}}
arms:
  retina: {front_end.jitter: 0.2}  # without jitter, it grows into exactly the filter
  laplacian: {front_end.grown: false}
  pixels: {front_end: none}
baseline: retina
seeds: 15
test_episodes: 256
