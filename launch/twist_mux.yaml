# Lets a keyboard or a joystick take the robot from the controller at any moment:
#
#   ros2 launch neuromod deploy_launch.py cmd_vel:=cmd_vel_neuromod
#   ros2 run twist_mux twist_mux --ros-args --params-file twist_mux.yaml -r cmd_vel_out:=cmd_vel
/**/twist_mux:
  ros__parameters:
    use_stamped: true  # false for a base that takes Twist
    topics:
      neuromod: {topic: cmd_vel_neuromod, timeout: 0.5, priority: 10}
      keyboard: {topic: cmd_vel_keyboard, timeout: 0.5, priority: 90}
      joystick: {topic: cmd_vel_joystick, timeout: 0.5, priority: 100}
