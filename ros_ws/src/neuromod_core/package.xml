<?xml version="1.0"?>
<package format="3">
  <name>neuromod_core</name>
  <version>0.1.0</version>
  <description>Lanes, robot descriptions, sectors, limits and the braking filter</description>
  <maintainer email="maintainers@neuromod.invalid">The neuromod project</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
