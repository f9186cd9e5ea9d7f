"""A controller as C99, lowered from the same programs that every engine and the node run."""
