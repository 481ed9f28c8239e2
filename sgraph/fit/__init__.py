"""Fitting a profile's weights on labelled clips."""
