<?xml version="1.0"?>
<package format="3">
  <name>neuromod_evolution</name>
  <version>0.1.0</version>
  <description>Experiments, engines, searches, studies and the evolution node</description>
  <maintainer email="maintainers@neuromod.invalid">The neuromod project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>neuromod_controller</exec_depend>
  <exec_depend>neuromod_core</exec_depend>
  <exec_depend>neuromod_development</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sim_world</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
