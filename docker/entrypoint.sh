#!/bin/bash
set -e
source "/opt/ros/$ROS_DISTRO/setup.bash"
source /neuromod/ros_ws/install/local_setup.bash
exec "$@"
