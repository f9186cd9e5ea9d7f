"""Gymnasium both ways: our tasks as its environments, and its environments as our tasks."""
