# Growth against a direct encoding, and against a function of distance with as many genes.
experiment: avoid-growth
set: {search: {population: 24, generations: 20, episodes: 2, validation_episodes: 32}}
sweep: {front_end.count: [8, 32, 128]}
arms:
  growth: {}
  direct: {encoding: direct}
  kernel: {encoding: kernel}
baseline: growth
seeds: 15
test_episodes: 64
