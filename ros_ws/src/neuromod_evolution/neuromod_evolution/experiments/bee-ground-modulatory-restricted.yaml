# An open problem. This evolves a robot that visits all 300 flowers, for the 190 that needs no
# learning, and does not reach its target. The scripted learner gets 226.
task: bee-ground
robot: khepera
controller: {model: modulatory-restricted, mirrored: true}
search: {algorithm: soltoggio, precision: 60, population: 100, generations: 40, episodes: 2, validation_episodes: 64, target_fitness: 205}
stages:
  - task: {steps: 1500, scenario: 1}
    search: {episodes: 4, generations: 400, target_fitness: null}
