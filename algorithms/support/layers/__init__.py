"""Vector layers to arrays and back, with their CRSs and styles."""
