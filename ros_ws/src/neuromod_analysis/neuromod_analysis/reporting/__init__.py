"""The pages of one controller: its report, and its analysis."""
