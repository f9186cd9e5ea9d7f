# ROBOTIS TurtleBot3 Waffle Pi with the LDS-01 lidar. Geometry, limits and topics are from
# ROBOTIS-GIT/turtlebot3 and its manual: a body of 0.281 x 0.306 m, centred on the lidar. The
# acceleration is the Burger's. Lag, latency, gain, wheel noise, bias and dropout are our estimates.
version: 1
wheel_radius_m: 0.033
track_m: 0.287
footprint: {front_m: 0.077, rear_m: 0.205, half_width_m: 0.153}
mass_kg: 1.8
friction: [0.7, 1.1]
max_speed_mps: 0.26
max_turn_radps: 1.82
acceleration_mps2: 1.0
motor_lag_s: [0.03, 0.10]
latency_s: [0.02, 0.15]
wheel_gain: [0.97, 1.03]
wheel_noise_mps: 0.005
lidar:
  x_m: -0.064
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
