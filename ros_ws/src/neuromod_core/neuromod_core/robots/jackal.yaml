# Clearpath Jackal as the BARN challenge equips it. Geometry, skid, limits and the lidar are from
# jackal/jackal and Daffan/the-barn-challenge; the footprint includes the wheels, and the mass is
# the maker's. Friction, lag, latency, gain and wheel noise are our estimates.
version: 1
wheel_radius_m: 0.098
track_m: 0.376
skid: 1.5
footprint: {front_m: 0.229, rear_m: 0.229, half_width_m: 0.208}
mass_kg: 17
friction: [0.8, 1.1]
max_speed_mps: 2.0
max_turn_radps: 4.0
acceleration_mps2: 20
motor_lag_s: [0.08, 0.15]
latency_s: [0.0, 0.1]
wheel_gain: [0.97, 1.03]
wheel_noise_mps: 0.02
lidar:
  topic: front/scan
  x_m: 0.055
  beams: 720
  field_of_view_deg: 270
  min_range_m: 0.1
  max_range_m: 30
  rate_hz: 50
  noise_m: 0.001
command_type: twist
