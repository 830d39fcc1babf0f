"""Agents that play by a learned net or an exact table, and the files that hold them."""
