# Push a peg to the light, with weights that modulator concentrations move.
task: peg
controller: {model: drnn-concentration, mirrored: true}
search: {episodes: 8, generations: 400, target_success: 0.9}
