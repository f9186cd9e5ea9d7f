# Eleven ones and seven zeros, from no input. Nothing is random, so one episode is enough.
task: {name: pattern, ones: 11, zeros: 7}
controller: {model: gasnet, neurons: 6}
search: {population: 200, generations: 3000, episodes: 1, validation_episodes: 1, restart_every: 300, target_success: 1}
