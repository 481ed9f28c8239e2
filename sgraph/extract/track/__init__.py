"""Boxes into tracks: identity, camera motion and trajectories."""
