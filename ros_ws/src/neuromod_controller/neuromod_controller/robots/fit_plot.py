"""The picture of a calibration."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from neuromod_controller.robots.calibration import Calibration
from neuromod_controller.robots.motion_fit import Drive
from neuromod_core.files import check_is_new, write_atomically

_MAKER = "neuromod robot calibrate"
_GREY, _BLUE, _ORANGE = "#8a8f98", "#1f6fb4", "#e07b28"


def save_plot(calibration: Calibration, path: Path) -> None:
    """Write a PNG. It replaces nothing but an earlier plot of a calibration."""
    if not (path.is_file() and _MAKER.encode() in path.read_bytes()[:200]):
        check_is_new(path)
    motion, fit, lidar = calibration.motion, calibration.fit, calibration.lidar
    figure = Figure((11, 5.5), dpi=100, layout="constrained")
    grid = figure.add_gridspec(2, 2 if lidar else 1, width_ratios=[4, 1] if lidar else [1])
    speed, turn = (figure.add_subplot(grid[row, 0]) for row in range(2))
    time_s = (motion.start_s + motion.end_s) / 2
    given, fitted = motion.predict(Drive.of(calibration.given)), motion.predict(fit.drive)
    for column, (plot, label) in enumerate(((speed, "speed (m/s)"), (turn, "turn (rad/s)"))):
        plot.axvspan(fit.held_out_from_s, time_s[-1], color="#f1f1f1", label="held out")
        plot.plot(time_s, motion.speeds[:, column], ".", color=_GREY, ms=3, label="odometry")
        asked = motion.commands[:, column]
        plot.step(motion.command_s, asked, "k:", where="post", lw=1, label="command")
        plot.plot(time_s, given[:, column], color=_ORANGE, lw=1, label="before")
        plot.plot(time_s, fitted[:, column], color=_BLUE, lw=1.5, label="fitted")
        plot.set(ylabel=label, xlim=(time_s[0], time_s[-1]))
    turn.set_xlabel("time (s)")
    speed.legend(ncols=5, frameon=False, loc="lower left", bbox_to_anchor=(0, 1))
    if lidar:
        names = [f"{band.near_m:g}-{band.far_m:g}" for band in lidar.bands]
        noise = figure.add_subplot(grid[:, 1])
        noise.bar(names, [1000 * band.noise_m for band in lidar.bands], color=_BLUE)
        noise.set(xlabel="range (m)", ylabel="lidar noise (mm)")
    content = io.BytesIO()
    figure.savefig(content, format="png", metadata={"Software": _MAKER})
    write_atomically(path, content.getvalue())
