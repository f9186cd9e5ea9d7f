"""The names of the topics on which a world tells a controller what no sensor does."""

GOAL_TOPIC, PATH_TOPIC = "goal_pose", "plan"  # as for RViz and Nav2


def signal_topic(name: str) -> str:
    return f"signals/{name}"
