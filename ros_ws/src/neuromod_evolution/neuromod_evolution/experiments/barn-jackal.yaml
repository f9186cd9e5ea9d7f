# Cross BARN's clutter with a Jackal that has no map, trained on generated worlds only. They are
# fuller than BARN's own (0.15 to 0.3), since a search learns little from worlds that all pass.
# Score it on real ones with: neuromod evaluate barn-jackal --set 'task.maps=worlds/*.yaml'
task:
  name: barn
  fill: [0.2, 0.32]
  spread_m: 1.5
  practice: {margin_m: 0.04, patience_s: 25}
robot: jackal
controller: {model: wayfinder, neurons: 8, chance: 0.3, mirrored: true}
search:
  algorithm: openai-es
  population: 256
  episodes: 16
  generations: 700
  annealing: 700
  initial_spread: 0.05
  sigma: 0.0125
  learning_rate: 0.0025
  weight_decay: 0.006
  validate_every: 50
  validation_episodes: 2048
