"""What every method shares: labels, folds, scores, the runner and the saved model."""
