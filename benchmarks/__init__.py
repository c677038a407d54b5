"""Measurements of Sideroom: `make bench` and `make soak`."""
