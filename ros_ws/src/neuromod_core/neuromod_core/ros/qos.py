"""Qualities of service. A mismatch between two ends is silent, so each choice is made once."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# Hears reliable and best-effort publishers alike, and never works through a backlog.
SENSOR = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# Reaches reliable and best-effort subscribers alike.
RELIABLE = QoSProfile(depth=10, reliability=ReliabilityPolicy.RELIABLE)
# Also reaches those who join late, as /tf_static does.
LATCHED = QoSProfile(
    depth=100, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)
# A command that was lost is not worth sending again once there is a newer one.
COMMAND = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE)
# Those who join late get the newest message alone.
LATEST = QoSProfile(
    depth=1, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)
