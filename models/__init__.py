"""The PyTorch networks, their training and their bundled weights."""
