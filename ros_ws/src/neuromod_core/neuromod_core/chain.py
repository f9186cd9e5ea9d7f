"""The way from raw readings to the wheels, which every engine and the robot share.

ranges ─► sectors ─► scaling ─► (the model) ─► (v, ω) ─► limits ─► brake
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from neuromod_core.beams import Beams, usable_ranges
from neuromod_core.brake import braked, reaction_time_s
from neuromod_core.front_ends import edge_strength, rule_holds
from neuromod_core.interface import Drive, Edges, Interface, Rule, Sector
from neuromod_core.lanes import Part, Value, clip, concatenate, maximum, state, where
from neuromod_core.robot import Robot


class Event(IntEnum):
    """What has happened to the robot since the last step."""

    NOTHING = 0
    PLACED = 1  # it was put somewhere else, at rest
    NEW_TRIAL = 2  # the same, and a new trial of the same life begins


class Ports(Part):
    """What passes between a world and a controller at each step."""

    def __init__(self, interface: Interface, beams: Beams) -> None:
        self.ranges = state(len(beams))
        self.signals = state(len(interface.signals))
        self.event = state()
        # m/s and rad/s if there is a body; any other outputs; the gaze of pixels placed by genes.
        self.command = state(len(interface.outputs) + 2 * len(interface.placed_pixels))


class Chain(Part):
    """`sense` fills `inputs` from the ports; `act` turns `outputs` into the ports' command."""

    def __init__(self, interface: Interface, beams: Beams, ports: Ports) -> None:
        self.interface, self.beams, self.ports = interface, beams, ports
        self.inputs = state(len(interface.inputs))
        self.outputs = state(len(interface.outputs))
        self.gaze = state(2, len(interface.placed_pixels))
        self.wheels_mps = state(2)  # as last commanded
        self.braking_mps = state()  # how much speed the brake took away
        self.overdue_s = state()  # how much older the scan is than its sensor's rate explains

    def sense(self) -> None:
        interface = self.interface
        commands = interface.last_commands
        sectors, signals, robot = interface.sectors, self.ports.signals, interface.robot
        rules = [item for item in interface.inputs if isinstance(item, Rule)]
        pools = [item for item in interface.inputs if isinstance(item, Edges)]
        names = [item.name for item in (*sectors, *interface.signals, *commands, *rules, *pools)]
        gaps_m = sector_gaps_m(self.ports.ranges, self.beams, sectors, robot) if sectors else None
        pixels = signals[len(signals) - len(interface.pixels) :]
        wheels = self._last_wheels_mps() * (1 / interface.robot.max_speed_mps)
        gathered = concatenate(
            [
                [] if gaps_m is None else self._proximity(gaps_m),
                signals,
                *(wheels[int(item.wheel == "right")] for item in commands),
                *(rule_holds(rule, sectors, gaps_m) for rule in rules),
                *(edge_strength(pool, pixels) for pool in pools),
            ]
        )
        self.inputs = gathered[[names.index(name) for name in interface.input_names]]

    def _last_wheels_mps(self) -> Value:
        return where(self.ports.event > 0, 0, self.wheels_mps)

    def _proximity(self, nearest: Value) -> Value:
        sectors = self.interface.sectors
        closeness = clip(1 - nearest * np.array([1 / sector.reach_m for sector in sectors]), 0, 1)
        is_fine = np.array([sector.halving_m is not None for sector in sectors])
        if not is_fine.any():
            return closeness**2
        steepness = np.array([sector.reach_m / (sector.halving_m or np.inf) for sector in sectors])
        fine = closeness / (1 + (1 - closeness) * steepness)
        return fine if is_fine.all() else where(is_fine, fine, closeness**2)

    def act(self) -> None:
        interface, robot = self.interface, self.interface.robot
        outputs = where(self.outputs == self.outputs, clip(self.outputs, -1, 1), 0)
        if interface.drive is None:
            self.ports.command = outputs
            return
        speed, turn = self._limited(*_twist(outputs[:2], interface.drive))
        if interface.brake and len(self.beams):
            delay_s = self.overdue_s + reaction_time_s(robot, interface.period_s)
            safe, turn = braked(speed, turn, self.ports.ranges, self.beams, robot, delay_s)
            self.braking_mps, speed = abs(speed - safe), safe
        self.wheels_mps = wheel_speeds(speed, turn, robot.turning_track_m)
        self.ports.command = concatenate([speed, turn, outputs[2:], *self.gaze])

    def _limited(self, speed: Value, turn: Value) -> tuple[Value, Value]:
        """Keep to the limits on turning, wheel speed and acceleration, without bending the path."""
        robot = self.interface.robot
        track_m = robot.turning_track_m
        fastest_wheel = abs(speed) + abs(turn) * (track_m / 2)
        excess = maximum(
            fastest_wheel * (1 / robot.max_speed_mps), abs(turn) * (1 / robot.max_turn_radps)
        )
        scale = 1 / maximum(excess, 1)
        speed, turn = speed * scale, turn * scale
        if robot.acceleration_mps2 is None:
            return speed, turn
        before = self._last_wheels_mps()
        change = wheel_speeds(speed, turn, track_m) - before
        most = robot.acceleration_mps2 * self.interface.period_s
        left, right = before + change * (most / maximum(abs(change).max(), most))
        return (left + right) * 0.5, (right - left) * (1 / track_m)


def sector_gaps_m(ranges: Value, beams: Beams, sectors: Sequence[Sector], robot: Robot) -> Value:
    """Return how far from the robot's rim the nearest thing in each sector is."""
    gaps = usable_ranges(ranges, beams) - beams.to_rim_m(robot)
    return gaps[..., beams.members(sectors)].min()


def _twist(outputs: Value, drive: Drive) -> tuple[Value, Value]:
    left, right = outputs if drive.reverses else 0.5 * outputs + 0.5
    return (left + right) * (drive.speed_mps / 2), (right - left) * (drive.turn_radps / 2)


def wheel_speeds(speed_mps: Value, turn_radps: Value, track_m: float) -> Value:
    """Return the left and right wheels' speeds over the ground."""
    return speed_mps + turn_radps * np.array([-track_m / 2, track_m / 2])
