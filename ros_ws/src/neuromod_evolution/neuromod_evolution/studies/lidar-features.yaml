# Do grown features beat plain inputs? Every arm has 24 of them.
experiment: avoid-features
set: {search: {population: 32, generations: 30, validate_every: 15, validation_episodes: 64}}
arms:
  grown: {}
  ungrown: {front_end.method: ungrown}
  random: {front_end.method: random}
  ranges: {front_end: sectors}
baseline: grown
seeds: 15
test_episodes: 128
