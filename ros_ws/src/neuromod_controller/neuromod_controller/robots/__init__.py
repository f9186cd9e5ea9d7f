"""Robot files from what a real robot comes with: its URDF and its recordings."""
