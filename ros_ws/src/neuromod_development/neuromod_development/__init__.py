"""Developmental systems: synapse competition, grown features and grown neurites."""
