# Simulation and evolution. From the top of the repository:
#   docker build -f docker/Dockerfile -t neuromod .
FROM ros:jazzy-ros-base

# PyBullet has no wheel for Jazzy's Python, so pip compiles it.
RUN apt-get update \
    && apt-get install -y --no-install-recommends build-essential python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/*

COPY . /neuromod
WORKDIR /neuromod
RUN python3 -m venv --system-site-packages .venv
RUN .venv/bin/pip install --no-cache-dir colcon-common-extensions "setuptools<80" ".[dask,pybullet]"
RUN cd ros_ws && ../.venv/bin/python -m colcon build

ENV PATH=/neuromod/.venv/bin:$PATH
WORKDIR /data
ENTRYPOINT ["/neuromod/docker/entrypoint.sh"]
CMD ["ros2", "launch", "neuromod", "simulate_launch.py"]
