"""Events, and what led up to them."""
