"""Messages without ROS: the input code takes anything with the right attributes."""

import math
from types import SimpleNamespace as Message

import numpy as np
import pytest

from neuromod_controller.controller import load_controller


class Messages:
    @staticmethod
    def scan(ranges, first=0.0, step=None, frame="base_scan", least=0.12, most=3.5):
        return Message(
            header=Message(frame_id=frame),
            ranges=np.array(ranges, np.float32),
            angle_min=first,
            angle_increment=math.tau / len(ranges) if step is None else step,
            range_min=least,
            range_max=most,
        )

    @staticmethod
    def pose(x, y, yaw=0.0, upside_down=False):
        c, s = math.cos(yaw / 2), math.sin(yaw / 2)
        turn = Message(w=0, x=c, y=s, z=0) if upside_down else Message(w=c, x=0, y=0, z=s)
        return Message(position=Message(x=x, y=y, z=0), orientation=turn)

    @classmethod
    def transform(cls, parent, child, *place, **options):
        pose = cls.pose(*place, **options)
        transform = Message(translation=pose.position, rotation=pose.orientation)
        return Message(header=Message(frame_id=parent), child_frame_id=child, transform=transform)

    @classmethod
    def odometry(cls, *place):
        pose = Message(pose=cls.pose(*place))
        return Message(header=Message(frame_id="odom"), child_frame_id="base_link", pose=pose)

    @classmethod
    def goal(cls, frame, x, y):
        return Message(header=Message(frame_id=frame), pose=cls.pose(x, y))


@pytest.fixture(scope="session")
def make():
    return Messages


@pytest.fixture(scope="session")
def avoider():
    return load_controller("avoid-turtlebot3")
