#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "server/process.h"

namespace wowlua {

int64_t process_id() { return getpid(); }

void prepare_process() {
  umask(S_IRWXG | S_IRWXO);
  close_inherited_descriptors();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool claim(const std::string& endpoint) {
  const std::string path = endpoint + ".lock";
  const int lock = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (lock < 0) throw std::system_error(errno, std::generic_category(), path);
  return flock(lock, LOCK_EX | LOCK_NB) == 0;
}

void detach() {
  if (daemon(0, 0) != 0) throw std::system_error(errno, std::generic_category(), "daemon");
}

}  // namespace wowlua
