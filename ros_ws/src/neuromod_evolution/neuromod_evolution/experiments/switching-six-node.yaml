# Tune the six-node circuit to let go of its first winner as soon as it can.
task: switching
controller: {model: six-node}
search: {episodes: 8, generations: 20, validation_episodes: 8}
