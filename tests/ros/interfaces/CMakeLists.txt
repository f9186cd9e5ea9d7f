# Builds the definitions in one of the folders here: ROS packages for which there is no wheel.
cmake_minimum_required(VERSION 3.15)
project(${NAME})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(nav_msgs REQUIRED)
file(GLOB_RECURSE definitions RELATIVE ${CMAKE_SOURCE_DIR} *.msg *.srv *.action)
rosidl_generate_interfaces(${NAME} ${definitions} DEPENDENCIES geometry_msgs nav_msgs)
# The wheels' targets name a Python include folder that does not exist.
get_directory_property(targets IMPORTED_TARGETS)
list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
set_property(TARGET ${targets} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
ament_package()
