"""Imagery as arrays: tiles, chips, boxes and their scores."""
