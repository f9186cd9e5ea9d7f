# Push a peg to the light, with weights that modulators rearrange during the trial.
task: peg
robot: khepera
controller: {model: drnn, neurons: 4, mirrored: true}
search: {population: 100, generations: 1000, episodes: 32, restart_every: 200, target_success: 0.95}
