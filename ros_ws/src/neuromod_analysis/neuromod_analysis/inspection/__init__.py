"""Experiments on a controller at work in its task, which `neuromod analyze` runs and explains."""
