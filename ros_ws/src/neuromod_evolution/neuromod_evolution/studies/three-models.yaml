# GasNet against CTRNN against DRNN, where reactions count and where memory does.
# One GA serves all three, because GasNets and DRNNs have discrete genes, which suit CMA-ES badly.
experiment:
  controller: {mirrored: true}
  search: {population: 100, episodes: 4, memory: 0.5, mutation_size: 0.2, validate_every: 30}
sweep:
  task:
    foraging:
      task: foraging
      controller.neurons: 4
      search: {episodes: 2, validation_episodes: 256, target_fitness: 40000}
    tmaze-strict:
      task: tmaze-strict
      search.target_success: 0.95
arms:
  gasnet: {controller: {model: gasnet, input_gain: 4}}
  ctrnn: {controller: {model: ctrnn}}
  drnn: {controller: {model: drnn, neurons: 4, evolve_w0: true, weight_limit: 16, fastest_rate: 3}}
seeds: 20
steps: 30e6
