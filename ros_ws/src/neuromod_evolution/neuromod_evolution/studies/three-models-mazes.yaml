# The three models on the other T-mazes: one that needs no memory, and one that needs learning.
experiment:
  controller: {mirrored: true}
  search: {population: 100, episodes: 4, memory: 0.5, mutation_size: 0.2, validate_every: 30}
sweep:
  task:
    tmaze-light:
      task: tmaze-light
      search.target_success: 0.95
    tmaze-reward:
      task: tmaze-reward
      controller.mirrored: false
      search: {episodes: 2, validation_episodes: 256, target_success: 0.9}
arms:
  gasnet: {controller: {model: gasnet, input_gain: 4}}
  ctrnn: {controller: {model: ctrnn}}
  drnn: {controller: {model: drnn, neurons: 4, evolve_w0: true, weight_limit: 16, fastest_rate: 3}}
seeds: 20
steps: 30e6
