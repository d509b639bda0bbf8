folder_library(client)
target_link_libraries(client PUBLIC schema system PRIVATE CLI11::CLI11)
# The manual's page is also what `wowlua explain` prints.
embed_file(client client::codes_page ../docs/diagnostics.md)

program(wowlua main.cpp)
target_link_libraries(wowlua PRIVATE client)
if(WOWLUA_STATIC)
  target_link_options(wowlua PRIVATE -static LINKER:--gc-sections)
endif()
add_dependencies(wowlua wowluad)
# Its code runs once, so what it costs is the pages that have to be mapped.
target_compile_options(client PRIVATE $<$<CONFIG:Release>:-Os> -ffunction-sections)
