"""The evolution node runs an experiment on one world and one controller node, in lockstep."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.actions import Shutdown
from launch.substitutions import LaunchConfiguration as Value
from launch_ros.actions import Node

from launch import LaunchDescription

HERE = Path(__file__).parent


def generate_launch_description():
    common = [Value("params_file"), {"use_sim_time": Value("use_sim_time")}]
    shared = {"namespace": Value("namespace"), "output": "screen"}
    return LaunchDescription(
        [
            Argument("experiment", default_value="avoid-turtlebot3"),
            Argument("namespace", default_value="sim"),
            Argument("params_file", default_value=str(HERE / "params.yaml")),
            Argument("use_sim_time", default_value="false"),
            Node(
                package="sim_world",
                executable="world",
                parameters=[*common, {"lockstep": True, "loop": False}],
                respawn=True,
                **shared,
            ),
            Node(
                package="neuromod_controller",
                executable="controller",
                parameters=[*common, {"lockstep": True}],
                respawn=True,
                **shared,
            ),
            Node(
                package="neuromod_evolution",
                executable="evolution",
                parameters=[*common, {"experiment": Value("experiment"), "robots": ["."]}],
                on_exit=Shutdown(),
                **shared,
            ),
        ]
    )
