// The program's operator new, which puts large arrays on huge pages.

#include <cstdlib>
#include <new>

#include "common/system/process.h"

void* operator new(size_t bytes) {
  void* block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  bakefarm::PreferHugePages(block, bytes);
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { std::free(block); }
