# Clearpath TurtleBot4 with the RPLIDAR A1, at its default speed limit. Figures are from its user
# manual, turtlebot/turtlebot4 and iRobotEducation/create3_sim; the mass runs from the Lite's to the
# Standard's. Beams, lag, latency, gain, noise, bias and dropout are our estimates.
version: 1
wheel_radius_m: 0.03575
track_m: 0.233
radius_m: 0.171
mass_kg: [3.27, 3.945]
friction: [0.7, 1.1]
max_speed_mps: 0.306
max_turn_radps: 1.9
acceleration_mps2: 0.9
motor_lag_s: [0.03, 0.10]
latency_s: [0.02, 0.15]
wheel_gain: [0.97, 1.03]
wheel_noise_mps: 0.005
lidar:
  x_m: -0.04
  yaw_deg: 90
  beams: 360
  min_range_m: 0.15
  max_range_m: 12
  rate_hz: 8
  noise_m: 0.01
  bias_m: [-0.015, 0.015]
  dropout: [0.0, 0.09]
command_type: twist-stamped
