site_name: neuromod
site_dir: build/site
theme: readthedocs
exclude_docs: "*.py"
markdown_extensions: [tables, pymdownx.superfences]
nav:
  - Start here: index.md
  - Tutorials:
      - tutorials/turtlebot3.md
      - tutorials/your-robot.md
      - tutorials/take-a-champion-apart.md
      - tutorials/plasticity-rule.md
  - How to:
      - how-to/runs.md
      - how-to/reports.md
      - how-to/compare.md
      - how-to/cluster.md
      - how-to/maps.md
      - how-to/your-own.md
      - how-to/other-tools.md
      - how-to/prune.md
      - how-to/lidar-features.md
      - how-to/grow.md
      - how-to/check-before-driving.md
      - how-to/troubleshoot-a-robot.md
      - how-to/evolve-over-ros.md
      - how-to/launch-and-docker.md
      - how-to/export-to-c.md
  - Reference:
      - reference/commands.md
      - reference/experiments.md
      - reference/settings.md
      - reference/models.md
      - reference/tasks.md
      - reference/navigation.md
      - reference/robots.md
      - reference/searches.md
      - reference/analysis.md
      - reference/synapses.md
      - reference/neurites.md
      - reference/controller-node.md
      - reference/world-node.md
      - reference/ros-engine.md
      - reference/claims.md
  - performance.md
  - architecture.md
  - lanes.md
  - contributing.md
