"""Tools for the dynamics of networks, after Buckley (2008). docs/reference/analysis.md lists them.

Throughout, `w[i, j]` is the weight from j to i, and a spread is a standard deviation.
"""
