"""Watching the parts of clips on Ray workers."""
