"""Frames into observations, and observations into facts."""
