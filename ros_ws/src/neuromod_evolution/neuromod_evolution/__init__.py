"""Experiments, the engines that evaluate genomes, searches and runs."""
