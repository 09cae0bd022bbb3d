cmake_minimum_required(VERSION 3.25)
project(custom-plugin LANGUAGES CXX)

# A parent project may have fetched stowage already.
if(NOT TARGET stowage::stowage)
  find_package(stowage 0.1 REQUIRED)
endif()

add_executable(custom-plugin main.cpp)
target_link_libraries(custom-plugin PRIVATE stowage::stowage)
