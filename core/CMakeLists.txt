folder_library(core)
target_link_libraries(core
  PUBLIC schema fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::lua)
