# Answer rare events and mute the frequent one. Nothing evolves.
task: event-stream
controller: {model: event-attention}
search: {population: 2, generations: 1, episodes: 8, candidates: 1}
