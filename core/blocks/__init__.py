"""Units to map: street blocks from a road network, or a square grid."""
