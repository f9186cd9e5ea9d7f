"""A controller, disarmed, and a watchdog. Run it on the robot's own computer."""

from pathlib import Path

from launch.actions import DeclareLaunchArgument as Argument
from launch.substitutions import LaunchConfiguration as Value
from launch_ros.actions import Node

from launch import LaunchDescription

HERE = Path(__file__).parent


def generate_launch_description():
    common = [Value("params_file"), {"use_sim_time": Value("use_sim_time")}]
    shared = {"namespace": Value("namespace"), "output": "screen"}
    return LaunchDescription(
        [
            Argument("controller", default_value="avoid-turtlebot3"),
            Argument("cmd_vel", default_value="cmd_vel", description="Where commands go."),
            Argument("namespace", default_value=""),
            Argument("params_file", default_value=str(HERE / "params.yaml")),
            Argument("use_sim_time", default_value="false"),
            Node(
                package="neuromod_controller",
                executable="controller",
                parameters=[*common, {"controller": Value("controller")}],
                remappings=[("cmd_vel", Value("cmd_vel"))],
                **shared,
            ),
            Node(
                package="neuromod_controller",
                executable="watchdog",
                parameters=common,
                respawn=True,
                **shared,
            ),
        ]
    )
