cmake_minimum_required(VERSION 3.25)
project(embed-c LANGUAGES C)

# A parent project may have fetched stowage already.
if(NOT TARGET stowage::c)
  find_package(stowage 0.1 REQUIRED)
endif()

add_executable(embed-c main.c)
target_link_libraries(embed-c PRIVATE stowage::c)
