# The controller and watchdog nodes alone, with no compiler and no simulator:
#   docker build -f docker/robot.Dockerfile -t neuromod-robot .
FROM ros:jazzy-ros-core

RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /neuromod
COPY docker docker
COPY launch launch
COPY ros_ws/src/neuromod_core ros_ws/src/neuromod_core
COPY ros_ws/src/neuromod_controller ros_ws/src/neuromod_controller
RUN python3 -m venv --system-site-packages .venv
RUN .venv/bin/pip install --no-cache-dir colcon-common-extensions "setuptools<80" -r docker/robot-requirements.txt
RUN cd ros_ws && ../.venv/bin/python -m colcon build

WORKDIR /data
ENTRYPOINT ["/neuromod/docker/entrypoint.sh"]
CMD ["ros2", "launch", "/neuromod/launch/deploy_launch.py"]
