# Which search reaches a target soonest? benchmarks/searches.py runs the same arms by the clock.
sweep:
  task:
    tmaze-strict:
      experiment:
        task: tmaze-strict
        controller: {model: ctrnn, neurons: 8, mirrored: true}
        search: {episodes: 4, validate_every: 30, target_success: 0.95}
    foraging:
      experiment:
        task: foraging
        controller: {model: ctrnn, neurons: 4, mirrored: true}
        search: {episodes: 2, validate_every: 20, validation_episodes: 256, target_fitness: 50000}
    double maze:
      experiment:
        task: {name: tmaze-reward, maze: double, homing: true}
        controller: {model: modulatory, neurons: 8, most_neurons: 8}
        search: {population: 100, episodes: 4, validation_episodes: 64, target_fitness: 175}
        stages:
          - task.trials: 12
            search: {population: 400, restart_every: 500, target_fitness: 10}
      search.steps: 300e6
    barn:
      experiment:
        task:
          name: barn
          fill: [0.2, 0.32]
          spread_m: 1.5
          practice: {margin_m: 0.04, patience_s: 12}
        robot: jackal
        controller: {model: wayfinder, neurons: 8, mirrored: true}
        search: {episodes: 8, validation_episodes: 512, target_success: 0.9}
arms:
  plain ga: {search: {algorithm: ga, episodes: 16, validate_every: 10}}
  ga with memory: {search: {algorithm: ga, memory: 0.5, mutation_size: 0.2}}
  soltoggio: {search: {algorithm: soltoggio, precision: 100}}
  cma-es: {search: {algorithm: cma-es}}
  sep-cma-es: {search: {algorithm: sep-cma-es}}
  openai-es: {search: {algorithm: openai-es, sigma: 0.0125, learning_rate: 0.0025, initial_spread: 0.05}}
  pgpe: {search: {algorithm: pgpe}}
  map-elites: {search: {algorithm: map-elites}}
  cma-mae: {search: {algorithm: cma-mae}}
  novelty: {search: {algorithm: novelty}}
baseline: plain ga
measure: time
seeds: 10
steps: 50e6
