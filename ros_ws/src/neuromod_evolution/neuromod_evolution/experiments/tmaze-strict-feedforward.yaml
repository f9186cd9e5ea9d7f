# The control: with no memory, the strict maze stays at chance, 50%.
task: tmaze-strict
controller: {model: feedforward, mirrored: true}
search: {generations: 200}
