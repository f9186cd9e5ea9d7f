"""Pictures, dynamics analysis, reports and published claims."""
