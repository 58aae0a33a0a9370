"""Trips, from GPS fixes or from tables that list them."""
