# Mobsya Thymio II. Geometry, speed, sensors and topics are from jeguzzi/ros-thymio, whose model and
# driver disagree about the track, hence its range. The footprint spans its sensors and wheels.
# Acceleration, lag, latency, gain and noise are our estimates.
version: 1
wheel_radius_m: 0.022
track_m: [0.0915, 0.0935]
footprint: {front_m: 0.08, rear_m: 0.03, half_width_m: 0.056}
mass_kg: 0.25
max_speed_mps: 0.17
acceleration_mps2: 1.0
motor_lag_s: [0.03, 0.15]
latency_s: [0.05, 0.15]
wheel_gain: [0.93, 1.07]
wheel_noise_mps: 0.005
command_type: twist
range_sensors:
  - {topic: proximity/left, x_m: 0.063, y_m: 0.0493, yaw_deg: 38, max_range_m: 0.14, noise: 0.05}
  - {topic: proximity/center_left, x_m: 0.0756, y_m: 0.0261, yaw_deg: 19, max_range_m: 0.14, noise: 0.05}
  - {topic: proximity/center, x_m: 0.08, y_m: 0.0, yaw_deg: 0, max_range_m: 0.14, noise: 0.05}
  - {topic: proximity/center_right, x_m: 0.0756, y_m: -0.0261, yaw_deg: -19, max_range_m: 0.14, noise: 0.05}
  - {topic: proximity/right, x_m: 0.063, y_m: -0.0493, yaw_deg: -38, max_range_m: 0.14, noise: 0.05}
  - {topic: proximity/rear_left, x_m: -0.03, y_m: 0.0305, yaw_deg: 180, max_range_m: 0.14, noise: 0.05}
  - {topic: proximity/rear_right, x_m: -0.03, y_m: -0.0305, yaw_deg: 180, max_range_m: 0.14, noise: 0.05}
