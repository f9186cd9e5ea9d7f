<?xml version="1.0"?>
<package format="3">
  <name>neuromod_analysis</name>
  <version>0.1.0</version>
  <description>Reports, dynamics and information analysis, and published claims</description>
  <maintainer email="maintainers@neuromod.invalid">The neuromod project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>neuromod_controller</exec_depend>
  <exec_depend>neuromod_core</exec_depend>
  <exec_depend>neuromod_development</exec_depend>
  <exec_depend>neuromod_evolution</exec_depend>
  <exec_depend>sim_world</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
