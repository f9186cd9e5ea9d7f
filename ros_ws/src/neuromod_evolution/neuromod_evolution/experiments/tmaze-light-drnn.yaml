task: tmaze-light
robot: khepera
controller: {model: drnn, neurons: 8, mirrored: true}
search: {population: 100, generations: 2400, restart_every: 800, target_success: 0.995}
