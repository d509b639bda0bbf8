# A library of its own, because the client links this and no other part of the daemon.
folder_library(system)
target_link_libraries(system PRIVATE Boost::headers)
# As for the client.
target_compile_options(system PRIVATE $<$<CONFIG:Release>:-Os> -ffunction-sections)
