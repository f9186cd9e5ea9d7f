# Stay alive on six items of food.
task: {name: survival, food: 6}
robot: khepera
controller: {model: ctrnn, neurons: 6}
search: {population: 100, generations: 300, episodes: 16, validation_episodes: 256, target_success: 0.85}
