"""Synapses that compete, after Joseph (1998, chapter 4), and the pruning that they inspire."""
