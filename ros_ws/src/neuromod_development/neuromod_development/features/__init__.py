"""Networks that grow their own features from unlabelled patterns (Joseph 1998, chapters 5-7)."""
