vcpkg_download_distfile(archive
  URLS https://www.lua.org/ftp/lua-5.1.5.tar.gz
  FILENAME lua-5.1.5.tar.gz
  SHA512 0142fefcbd13afcd9b201403592aa60620011cc8e8559d4d2db2f92739d18186860989f48caa45830ff4f99bfc7483287fd3ff3a16d4dec928e2767ce4d542a9)
vcpkg_extract_source_archive(source ARCHIVE ${archive})
file(COPY ${CMAKE_CURRENT_LIST_DIR}/CMakeLists.txt DESTINATION ${source})
vcpkg_cmake_configure(SOURCE_PATH ${source})
vcpkg_cmake_install()
vcpkg_fixup_pkgconfig()
file(REMOVE_RECURSE ${CURRENT_PACKAGES_DIR}/debug/include)
vcpkg_install_copyright(FILE_LIST ${source}/COPYRIGHT)
