"""The world node's parameters."""

from typing import Any, Literal

from pydantic import Field, field_validator

from neuromod_core.settings import Settings


class WorldSettings(Settings):
    task: str = "avoid"
    """As in an experiment: a name, or YAML such as "{name: avoid, obstacles: 4}"."""
    robot: str = "turtlebot3-burger"
    """As in an experiment: a shipped name, a file, or YAML."""
    plugins: tuple[str, ...] = ()
    """Python files that hold tasks of your own."""
    body: Literal["pybullet", "planar", "outside"] = "pybullet"
    """With outside, nothing is simulated: the task scores a robot from its odometry."""
    physics_hz: float = Field(40, ge=10, le=2000)
    """At least this many PyBullet steps a second."""
    seed: int = Field(0, ge=0, le=2**32 - 1)
    """Of the first episode. Setting it starts that episode."""
    lockstep: bool = False
    """Step whenever the controller has answered, and so as fast as both can. Set it on both."""
    speed: float = Field(1, ge=0.01, le=100)
    """Simulated seconds per real one. Unless it is 1, set use_sim_time on every node."""
    paused: bool = False
    """Start paused."""
    loop: bool = True
    """When an episode ends, start that of the next seed, unless an evolution node is in charge."""
    wait_for_go: bool = True
    """Whether an outside robot waits for world/go each time that the task would place it."""
    command_timeout_s: float = Field(0.5, ge=0, le=3600)
    """Stop this long after the last command. With 0 it drives on, as a TurtleBot3 does."""
    no_return: Literal["inf", "nan", "zero"] = "inf"
    """What a lidar beam without a distance reads. Real drivers differ."""
    beam_jitter: int = Field(0, ge=0, le=1000)
    """Each scan has up to this many beams more or fewer, as those of an LDS-02 have."""

    @field_validator("no_return", mode="before")
    @classmethod
    def _as_a_word(cls, given: Any) -> Any:
        """ROS reads nan, inf and 0 as numbers."""
        return "zero" if given == 0 else str(given)
