#include <pthread.h>

#include <memory>

// MinGW frees a thread's `thread_local` variables before it calls their destructors. This takes the
// place of its function that registers those. A thread's keys are destroyed in the order in which
// they were made, and ours is made before the one that holds the variables.
namespace {

struct Destructor {
  void (*destroy)(void*);
  void* object;
  Destructor* earlier;
};

pthread_key_t key;

void destroy_all(void* latest) {
  for (auto* each = static_cast<Destructor*>(latest); each != nullptr;) {
    const std::unique_ptr<Destructor> done(each);
    done->destroy(done->object);
    each = done->earlier;
  }
}

[[gnu::constructor(101)]] void make_key() { pthread_key_create(&key, destroy_all); }

}  // namespace

extern "C" int __cxa_thread_atexit(void (*destroy)(void*), void* object, void* /*module*/) {
  auto* earlier = static_cast<Destructor*>(pthread_getspecific(key));
  return pthread_setspecific(key, new Destructor{destroy, object, earlier});
}
