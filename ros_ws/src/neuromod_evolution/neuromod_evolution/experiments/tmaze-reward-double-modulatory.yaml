# The double maze with homing: 80 without learning, 194 at best. Lives of 12 trials
# teach searching and homing at a sixteenth of the cost, and full lives then finish the job.
task: {name: tmaze-reward, maze: double, homing: true}
controller: {model: modulatory, neurons: 8, most_neurons: 8}
search:
  algorithm: soltoggio
  precision: 100
  population: 100
  generations: 100
  validation_episodes: 64
  target_fitness: 180
stages:
  - task.trials: 12
    search: {population: 400, generations: 2000, restart_every: 500, target_fitness: 10}
