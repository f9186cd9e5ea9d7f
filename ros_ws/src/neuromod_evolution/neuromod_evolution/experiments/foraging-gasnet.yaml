# Eat plants and flee predators by smell. The scripted policy earns about 57,000.
task: foraging
controller: {model: gasnet, neurons: 6, most_neurons: 8, input_gain: 4, mirrored: true}
search:
  population: 200
  episodes: 4
  memory: 0.7
  generations: 1200
  restart_every: 400
  validate_every: 25
  validation_episodes: 256
  target_fitness: 60000
