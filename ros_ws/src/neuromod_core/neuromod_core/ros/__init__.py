"""What every ROS 2 node of the project shares. Only `ros` packages import rclpy."""
