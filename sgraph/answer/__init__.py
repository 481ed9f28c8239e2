"""Questions into answers: retrieval, time, the prompt and the four modes."""
