# The launch files' default params_file. Copy it, and add any of the nodes' parameters.
/**/controller:
  ros__parameters:
    brake: true
    command_type: auto

/**/watchdog:
  ros__parameters:
    timeout_s: 0.4

/**/world:
  ros__parameters:
    body: pybullet
    no_return: "inf"

/**/evolution:
  ros__parameters:
    # Shipped experiments are sized for the planar engine, and would take days over topics.
    overrides: ["search.population=20", "search.episodes=2", "search.generations=20"]
