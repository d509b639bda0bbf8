#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <stdexcept>

#ifndef __linux__
#define BOOST_DLL_USE_STD_FS
#include <boost/dll/runtime_symbol_info.hpp>
#endif

#include "endpoint.h"

namespace wowlua::system {

std::string endpoint(const std::string& home, const std::string& daemon_program) {
  // Not under the home folder, and named by a hash: a socket's path holds about 100 bytes.
  const std::string folder = "/tmp/wowlua-" + std::to_string(geteuid());
  struct stat status{};
  mkdir(folder.c_str(), S_IRWXU);
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw std::runtime_error(folder +
                             " must be a folder that only you can open; remove it, or use "
                             "--no-daemon");
  }
  return folder + "/" + std::to_string(std::hash<std::string>()(home + '\n' + daemon_program));
}

bool peer_is_this_user(Native connection) {
  const int socket = static_cast<int>(connection);
#ifdef __linux__
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
#else
  uid_t user = 0;
  gid_t group = 0;
  return getpeereid(socket, &user, &group) == 0 && user == geteuid();
#endif
}

std::string this_program() {
#ifdef __linux__
  return std::filesystem::read_symlink("/proc/self/exe");  // which has no link left in it
#else
  return std::filesystem::weakly_canonical(boost::dll::program_location());
#endif
}

std::string program_beside(const std::string& name) {
  return std::filesystem::path(this_program()).replace_filename(name);
}

std::string program_identity(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return std::to_string(status.st_ino) + "-" + std::to_string(status.st_size) + "-" +
         std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec);
}

}  // namespace wowlua::system
