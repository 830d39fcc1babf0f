"""Compiled code over plain arrays. Nothing else in the package imports Numba."""
