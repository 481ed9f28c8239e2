"""Asking a vision-language model about tracks and scenes."""
