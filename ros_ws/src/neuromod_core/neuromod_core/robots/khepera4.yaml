# K-Team Khepera IV with its ring of infrared sensors, after the model in cyberbotics/webots. It has
# no ROS 2 driver by its maker, so the topics are our choice. Lag, latency, gain and wheel noise are
# our estimates.
version: 1
wheel_radius_m: 0.021
track_m: 0.1054
radius_m: 0.070
mass_kg: 0.566
max_speed_mps: 1.0
acceleration_mps2: 2.7
motor_lag_s: [0.0, 0.05]
latency_s: [0.02, 0.08]
wheel_gain: [0.98, 1.02]
wheel_noise_mps: 0.005
command_type: twist
range_sensors:
  - {topic: ir/front, x_m: 0.07, y_m: 0.0, yaw_deg: 0, max_range_m: 0.2, noise: 0.1}
  - {topic: ir/front_left, x_m: 0.0495, y_m: 0.0495, yaw_deg: 45, max_range_m: 0.2, noise: 0.1}
  - {topic: ir/left, x_m: 0.0, y_m: 0.07, yaw_deg: 90, max_range_m: 0.2, noise: 0.1}
  - {topic: ir/rear_left, x_m: -0.0495, y_m: 0.0495, yaw_deg: 135, max_range_m: 0.2, noise: 0.1}
  - {topic: ir/rear, x_m: -0.07, y_m: 0.0, yaw_deg: 180, max_range_m: 0.2, noise: 0.1}
  - {topic: ir/rear_right, x_m: -0.0495, y_m: -0.0495, yaw_deg: -135, max_range_m: 0.2, noise: 0.1}
  - {topic: ir/right, x_m: 0.0, y_m: -0.07, yaw_deg: -90, max_range_m: 0.2, noise: 0.1}
  - {topic: ir/front_right, x_m: 0.0495, y_m: -0.0495, yaw_deg: -45, max_range_m: 0.2, noise: 0.1}
