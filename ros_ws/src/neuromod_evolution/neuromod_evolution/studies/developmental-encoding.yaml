# Growth against a direct encoding, and against a function of distance with as many genes.
# `neuromod reproduce growth-transfers` gives the champions of 8 beams other sensors.
experiment: avoid-growth
set: {search: {population: 32, generations: 40, episodes: 4, validation_episodes: 64}}
sweep: {front_end.count: [8, 32, 128]}
arms:
  growth: {}
  direct: {encoding: direct}
  kernel: {encoding: kernel}
baseline: growth
seeds: 15
test_episodes: 256
