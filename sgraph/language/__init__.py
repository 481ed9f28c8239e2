"""English words compared by meaning, for naming things and for reading questions."""
