# GCtronic e-puck2. Geometry, speed, sensor layout and topics are from gctronic/epuck_driver_cpp,
# cyberbotics/epuck_ros2 and Webots. The two drivers disagree about the track, hence its range.
# Acceleration, lag, latency, gain and noise are our estimates, not measurements.
version: 1
wheel_radius_m: 0.020
track_m: [0.053, 0.05685]
radius_m: 0.035
mass_kg: 0.13
max_speed_mps: 0.15
acceleration_mps2: 1.0
motor_lag_s: [0.0, 0.03]
latency_s: [0.02, 0.08]
wheel_gain: [0.98, 1.02]
wheel_noise_mps: 0.003
command_type: twist
range_sensors:
  - {topic: ps0, x_m: 0.033807, y_m: -0.009059, yaw_deg: -15, max_range_m: 0.025, noise: 0.05}
  - {topic: ps1, x_m: 0.024749, y_m: -0.024749, yaw_deg: -45, max_range_m: 0.025, noise: 0.05}
  - {topic: ps2, x_m: 0.0, y_m: -0.035, yaw_deg: -90, max_range_m: 0.025, noise: 0.05}
  - {topic: ps3, x_m: -0.030311, y_m: -0.0175, yaw_deg: -150, max_range_m: 0.025, noise: 0.05}
  - {topic: ps4, x_m: -0.030311, y_m: 0.0175, yaw_deg: 150, max_range_m: 0.025, noise: 0.05}
  - {topic: ps5, x_m: 0.0, y_m: 0.035, yaw_deg: 90, max_range_m: 0.025, noise: 0.05}
  - {topic: ps6, x_m: 0.024749, y_m: 0.024749, yaw_deg: 45, max_range_m: 0.025, noise: 0.05}
  - {topic: ps7, x_m: 0.033807, y_m: 0.009059, yaw_deg: 15, max_range_m: 0.025, noise: 0.05}
