"""The controller and watchdog nodes, and the tools that inspect a live ROS graph."""
