"""Models that only see: the object detector and image embeddings."""
