folder_library(client)
target_link_libraries(client PUBLIC schema PRIVATE CLI11::CLI11)

add_executable(wowlua main.cpp)
target_link_libraries(wowlua PRIVATE client)
# Loading a shared libstdc++ would take longer than a build with nothing to do.
if(NOT WOWLUA_SANITIZE)
  target_link_options(wowlua PRIVATE -static)
endif()
add_dependencies(wowlua wowluad)
