"""Image embeddings of crops, which detection and description both use as a second source."""
