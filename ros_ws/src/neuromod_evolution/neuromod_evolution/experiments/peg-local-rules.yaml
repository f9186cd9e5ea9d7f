# Push a peg with weights that start near zero and are learnt in each life.
task: peg
controller: {model: local-rules, neurons: 2, mirrored: true}
search: {episodes: 8, generations: 300, target_success: 0.9}
