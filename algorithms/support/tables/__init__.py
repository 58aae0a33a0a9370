"""From layer and file parameters to the one table reader."""
