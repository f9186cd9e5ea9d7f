"""A controller in a recorded robot's passenger seat: it sees the bag, and drives nothing."""
