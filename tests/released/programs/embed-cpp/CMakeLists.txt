cmake_minimum_required(VERSION 3.25)
project(embed-cpp LANGUAGES CXX)

# A parent project may have fetched stowage already.
if(NOT TARGET stowage::stowage)
  find_package(stowage 0.1 REQUIRED)
endif()

add_executable(embed-cpp main.cpp)
target_link_libraries(embed-cpp PRIVATE stowage::stowage)
