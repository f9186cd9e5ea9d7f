# ROBOTIS TurtleBot3 Burger with the LDS-01 lidar. Geometry, limits and topics are from
# ROBOTIS-GIT/turtlebot3 and its manual; the acceleration is its Gazebo model's, and the radius
# that of its Nav2 settings. Lag, latency, gain, wheel noise, bias and dropout are our estimates.
version: 1
wheel_radius_m: 0.033
track_m: 0.160
radius_m: 0.10
mass_kg: 1.0
friction: [0.7, 1.1]
max_speed_mps: 0.22
max_turn_radps: 2.84
acceleration_mps2: 1.0
motor_lag_s: [0.03, 0.10]
latency_s: [0.02, 0.15]
wheel_gain: [0.97, 1.03]
wheel_noise_mps: 0.005
lidar:
  x_m: -0.032
  beams: 360
  min_range_m: 0.12
  max_range_m: 3.5
  rate_hz: 5
  no_return: zero
  noise_m: 0.01
  bias_m: [-0.015, 0.015]
  dropout: [0.0, 0.09]
command_type: twist-stamped
base_frame: base_footprint
