"""Frames into boxes: which frames, cuts, fallen people and colours."""
