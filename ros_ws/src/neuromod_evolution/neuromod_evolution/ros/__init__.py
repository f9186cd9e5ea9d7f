"""The evolution node, and episodes run over topics."""
