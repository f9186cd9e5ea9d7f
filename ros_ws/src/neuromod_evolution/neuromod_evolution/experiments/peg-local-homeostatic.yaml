# Push a peg with weights that learn only while their neuron is near its limits.
task: peg
controller: {model: local-homeostatic, neurons: 2, gain: 30, mirrored: true}
search: {episodes: 8, generations: 300, target_success: 0.9}
