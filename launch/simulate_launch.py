"""A controller drives a simulated robot through the task that it was evolved for."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration as Value
from launch_ros.actions import Node

from launch import LaunchDescription

HERE = Path(__file__).parent


def generate_launch_description():
    timing = {"use_sim_time": Value("use_sim_time")}
    shared = {"namespace": Value("namespace"), "output": "screen"}
    return LaunchDescription(
        [
            Argument("controller", default_value="avoid-turtlebot3"),
            # The controller starts armed, so it must not share a real robot's cmd_vel.
            Argument("namespace", default_value="sim"),
            Argument("params_file", default_value=str(HERE / "params.yaml")),
            Argument("use_sim_time", default_value="false"),
            Argument("rviz", default_value="false"),
            Node(
                package="neuromod",
                executable="neuromod",
                arguments=["simulate", Value("controller")],
                parameters=[Value("params_file"), timing],
                **shared,
            ),
            Node(
                package="neuromod_controller",
                executable="controller",
                parameters=[
                    Value("params_file"),
                    {"controller": Value("controller"), "armed": True},
                    timing,
                ],
                **shared,
            ),
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", str(HERE / "neuromod.rviz")],
                parameters=[timing],
                remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
                condition=IfCondition(Value("rviz")),
                **shared,
            ),
        ]
    )
