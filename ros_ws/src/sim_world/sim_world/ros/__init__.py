"""The world node: any wheeled task, on topics like those of a real robot."""
