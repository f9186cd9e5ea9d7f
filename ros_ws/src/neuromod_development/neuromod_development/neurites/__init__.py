"""Neurons that grow in chemical gradients, after Adams et al. (2004). Most rules are our own."""
