folder_library(schema)
target_link_libraries(schema PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
                            WOWLUA_VERSION="${PROJECT_VERSION}")

embed_file(schema manifest_schema wowlua.schema.json)
embed_file(schema lock_schema wowlua.lock.schema.json)
# As for the client, most of whose time is spent here.
target_compile_options(schema PRIVATE $<$<CONFIG:Release>:-Os> -ffunction-sections)
