#pragma once

#include <algorithm>
#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <string>

namespace bakefarm {

// Keeps the last few things of one type that tasks share. Each is made once, by the first thread that
// asks for it, while the others wait.
template <typename T>
class Resident {
 public:
  explicit Resident(size_t capacity) : capacity_(capacity) {}

  // `make` returns a shared_ptr.
  template <typename Make>
  std::shared_ptr<const T> Get(const std::string& key, Make make) {
    std::unique_lock lock(mutex_);
    if (const auto found = std::ranges::find(entries_, key, &Entry::key); found != entries_.end()) {
      const auto value = found->value;
      lock.unlock();
      return value.get();
    }
    std::promise<std::shared_ptr<const T>> promise;
    if (entries_.size() == capacity_) entries_.pop_front();
    entries_.push_back({key, promise.get_future().share()});
    lock.unlock();
    try {
      std::shared_ptr<const T> value = make();
      promise.set_value(value);
      return value;
    } catch (...) {
      promise.set_exception(std::current_exception());
      lock.lock();
      std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
      throw;
    }
  }

 private:
  struct Entry {
    std::string key;
    std::shared_future<std::shared_ptr<const T>> value;
  };

  size_t capacity_;
  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace bakefarm
