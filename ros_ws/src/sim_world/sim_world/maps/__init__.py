"""Maps as worlds: read or generate grids, plan routes on them, and sense them on lanes.

Numba, SciPy and Pillow are imported only when a map is used, since tasks are listed at start.
"""
