"""Tracked looks into entities and facts. It needs no model and no video."""
