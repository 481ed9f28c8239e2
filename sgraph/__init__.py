"""Timestamped scene graphs from video."""
