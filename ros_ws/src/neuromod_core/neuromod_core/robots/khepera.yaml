# The standard robot of evolutionary robotics, with a Khepera's proportions. It is idealised:
# no latency, motor lag or limit on acceleration. Wheel radius and mass are our choice.
version: 1
wheel_radius_m: 0.008
track_m: 0.053
radius_m: 0.0275
mass_kg: 0.08
max_speed_mps: 0.08
wheel_noise_mps: 0.005
command_type: twist
range_sensors:
  - {topic: ir0, x_m: 0.027082, y_m: 0.004775, yaw_deg: 10, max_range_m: 0.05, noise: 0.05}
  - {topic: ir1, x_m: 0.027082, y_m: -0.004775, yaw_deg: -10, max_range_m: 0.05, noise: 0.05}
  - {topic: ir2, x_m: 0.019445, y_m: 0.019445, yaw_deg: 45, max_range_m: 0.05, noise: 0.05}
  - {topic: ir3, x_m: 0.019445, y_m: -0.019445, yaw_deg: -45, max_range_m: 0.05, noise: 0.05}
  - {topic: ir4, x_m: 0.0, y_m: 0.0275, yaw_deg: 90, max_range_m: 0.05, noise: 0.05}
  - {topic: ir5, x_m: 0.0, y_m: -0.0275, yaw_deg: -90, max_range_m: 0.05, noise: 0.05}
  - {topic: ir6, x_m: -0.027082, y_m: 0.004775, yaw_deg: 170, max_range_m: 0.05, noise: 0.05}
  - {topic: ir7, x_m: -0.027082, y_m: -0.004775, yaw_deg: -170, max_range_m: 0.05, noise: 0.05}
