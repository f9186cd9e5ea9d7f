# Push a peg under a BCM rule whose rates gene products set.
task: peg
controller: {model: gene-regulated, mirrored: true}
search: {episodes: 8, generations: 300, target_success: 0.9}
