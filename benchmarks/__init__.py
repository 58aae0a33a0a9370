"""Timings and scores on real data."""
