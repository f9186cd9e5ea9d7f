"""Controller models, their genomes, and the controller file."""
