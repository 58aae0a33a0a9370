"""Measures of each unit from every source, for Identify Urban Functions and for buildings.

A measure is named "source.what". Saved models ask for them by name, so a name keeps its meaning.
"""
