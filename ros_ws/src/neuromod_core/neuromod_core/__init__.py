"""What a robot and a simulator share: lanes, robot descriptions and the input-to-wheels chain."""
