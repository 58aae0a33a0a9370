"""What the algorithms share. At this level: the base class, and a run with its outputs."""
