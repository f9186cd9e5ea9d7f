# Do grown features steer better than plain inputs? Every arm has 24 of them.
experiment: navigate-features
arms:
  grid: {front_end.method: grid}
  typecast: {front_end.method: typecast}
  ungrown: {front_end.method: ungrown}
  random: {front_end.method: random}
  ranges: {front_end: none, task.sectors: 24}
seeds: 15
steps: 10e6
