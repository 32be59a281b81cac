#pragma once

#include <algorithm>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <string>

namespace bakefarm {

// Keeps the most recently used things of one type that tasks share. Each is made once, by the first thread
// that asks for it, while the others wait.
template <typename T>
class Resident {
 public:
  explicit Resident(size_t capacity) : capacity_(capacity) {}

  // `make` returns a shared_ptr. What it makes takes the place of any other version under this key.
  template <typename Make>
  std::shared_ptr<const T> Get(const std::string& key, const std::string& version, Make make) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found != entries_.end() && found->version == version) {
      entries_.splice(entries_.end(), entries_, found);
      const auto value = found->value;
      lock.unlock();
      return value.get();
    }
    if (found != entries_.end()) entries_.erase(found);
    if (entries_.size() == capacity_) entries_.pop_front();
    std::promise<std::shared_ptr<const T>> promise;
    entries_.push_back({key, version, promise.get_future().share()});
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

  template <typename Make>
  std::shared_ptr<const T> Get(const std::string& key, Make make) {
    return Get(key, "", make);
  }

  void SetCapacity(size_t capacity) {
    const std::scoped_lock lock(mutex_);
    capacity_ = capacity;
    while (entries_.size() > capacity_) entries_.pop_front();
  }

 private:
  struct Entry {
    std::string key, version;
    std::shared_future<std::shared_ptr<const T>> value;
  };

  size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace bakefarm
