"""Tasks, and the planar and PyBullet bodies that carry them out."""
