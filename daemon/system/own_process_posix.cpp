#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "own_process.h"

namespace wowlua::system {

int64_t process_id() { return getpid(); }

void prepare_process() {
  umask(S_IRWXG | S_IRWXO);
  close_inherited_descriptors();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Without a daemon, the terminal sends these to both us and the client. We wait for the client to
  // leave instead, which ends us in good order, and our children with us.
  std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGQUIT, SIG_IGN);
}

void detach() {
  if (daemon(0, 0) != 0) throw std::system_error(errno, std::generic_category(), "daemon");
}

}  // namespace wowlua::system
