// The writer holds the whole store, so there is nothing to lock.
RETURN $clip
