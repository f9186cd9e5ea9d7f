# Learn which flowers hold more nectar: 190 without learning, under 270 with. Short lives
# among flowers that always pay come first, where learning shows through less noise.
task: bee
controller: {model: modulatory, neurons: 4, most_neurons: 4}
search:
  algorithm: soltoggio
  precision: 60
  population: 100
  generations: 80
  validation_episodes: 64
  target_fitness: 205
stages:
  - task: {name: bee-niv, scenario: 1}
    search: {population: 200, episodes: 2, generations: 250, target_fitness: 66}
