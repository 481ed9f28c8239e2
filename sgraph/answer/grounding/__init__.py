"""From a plan's words to the entities and facts of one clip."""
