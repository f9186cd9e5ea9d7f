# Name what to start, as in: docker compose -f docker/compose.yaml up simulate
# Only `robot` shares the host's network. Nothing else can reach a robot, or be reached from outside.
name: neuromod

x-neuromod: &neuromod
  image: neuromod
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  stop_signal: SIGINT  # on which ros2 launch ends its nodes in order
  volumes: ["../runs:/data/runs"]

services:
  simulate:
    <<: *neuromod
    command: [ros2, launch, neuromod, simulate_launch.py, "controller:=${CONTROLLER:-avoid-turtlebot3}"]

  evolve:
    <<: *neuromod
    profiles: [evolve]
    command: [neuromod, evolve, "${EXPERIMENT:-avoid-turtlebot3}"]

  # Dask runs whatever code it is sent, so the cluster has a network of its own and no port.
  scheduler:
    <<: *neuromod
    profiles: [cluster]
    command: [dask, scheduler, --port, "8786", --no-dashboard]
    networks: [cluster]
    volumes: []

  worker:
    <<: *neuromod
    profiles: [cluster]
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard]
    depends_on: [scheduler]
    deploy: {replicas: 2}
    networks: [cluster]
    volumes: []

  study:
    <<: *neuromod
    profiles: [study]
    command:
      [neuromod, compare, "${STUDY:-three-models}", --out, "runs/${STUDY_OUT:-study}", --scheduler, "tcp://scheduler:8786"]
    networks: [cluster]

  robot:
    <<: *neuromod
    profiles: [robot]
    image: neuromod-robot
    build: {context: .., dockerfile: docker/robot.Dockerfile}
    command:
      [ros2, launch, /neuromod/launch/deploy_launch.py, "controller:=${CONTROLLER:-avoid-turtlebot3}"]
    environment: [ROS_DOMAIN_ID]
    network_mode: host
    ipc: host  # Fast DDS talks to the host's drivers through shared memory

networks:
  cluster: {internal: true}
