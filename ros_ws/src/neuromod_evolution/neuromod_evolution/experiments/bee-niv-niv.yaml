# Niv's one-neuron bee on its own field: 45 without learning, under 70 with. It first evolves
# among flowers that always pay, where learning shows through less noise.
task: bee-niv
controller: {model: niv, colours: [blue, yellow, grey]}
search: {episodes: 4, generations: 300, validation_episodes: 128, target_fitness: 57}
stages:
  - task.scenario: 1
    search: {population: 200, episodes: 2, target_fitness: 70}
