# `cmake --install` and CPack.
include(GNUInstallDirs)
if(WIN32)
  # The zip is unpacked into a folder that goes on the PATH.
  set(CMAKE_INSTALL_BINDIR .)
  set(CMAKE_INSTALL_DOCDIR docs)
  set(licenses licenses)
else()
  set(licenses ${CMAKE_INSTALL_DOCDIR}/licenses)
endif()

install(TARGETS wowlua wowluad)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${licenses} RENAME wowlua.txt)

function(install_completions shell folder name)
  set(script ${PROJECT_BINARY_DIR}/completions.${shell})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:wowlua>\" completions ${shell}
                                OUTPUT_FILE \"${script}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name})
endfunction()
if(NOT WIN32 AND NOT CMAKE_CROSSCOMPILING)
  install_completions(bash bash-completion/completions wowlua)
  install_completions(fish fish/vendor_completions.d wowlua.fish)
  install_completions(zsh zsh/vendor-completions _wowlua)
endif()

# The licences of all that is compiled in, as Debian states them. The Windows libraries come from
# the sources of these same packages.
set(packages libcli11-dev libdeflate-dev libexpat1-dev liblua5.1-0-dev
    libpugixml-dev libsqlite3-dev libxxhash-dev libzip-dev libzstd-dev nlohmann-json3-dev zlib1g-dev)
if(WIN32)
  list(APPEND packages mingw-w64-common)
else()
  list(APPEND packages libc6)
endif()
# These have a version in their names. GCC's runtime has the same terms in every version.
file(GLOB versioned RELATIVE /usr/share/doc /usr/share/doc/libboost1.*-dev /usr/share/doc/gcc-*-base)
list(APPEND packages ${versioned})
if(EXISTS /etc/debian_version)
  foreach(package IN LISTS packages)
    string(REGEX REPLACE "(-0)?-(dev|base|common)$" "" name ${package})
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${licenses} RENAME ${name}.txt OPTIONAL)
  endforeach()
  # Those files refer to these.
  foreach(name Apache-2.0 GPL-2 GPL-3 LGPL-2.1)
    install(FILES /usr/share/common-licenses/${name} DESTINATION ${licenses}/common-licenses)
  endforeach()
endif()

set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Build system for World of Warcraft addons")
set(CPACK_PACKAGE_DESCRIPTION "Checks, bundles, minifies, installs and packages addons as you save them.")
set(CPACK_PACKAGE_CONTACT "The wowlua maintainers")
string(TOLOWER "wowlua-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS subversion)
include(CPack)
