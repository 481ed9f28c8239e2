"""Question files, runs over them, metrics and the report."""
