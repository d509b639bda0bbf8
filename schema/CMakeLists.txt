folder_library(schema)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
                            WOWLUA_VERSION="${PROJECT_VERSION}")
