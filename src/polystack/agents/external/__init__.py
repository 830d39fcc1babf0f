"""Agents that run in other processes: programs, and users' Python in a guest process."""
