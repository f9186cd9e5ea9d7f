"""Conclusions from a survey of a live ROS graph: the doctor's findings, and a probed robot."""
