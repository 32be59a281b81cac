#include "coordinator/web/zip.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <stdexcept>

namespace bakefarm {

void WriteZip(BakeFiles& files, const BakeFiles::Take& send) {
  BakeFiles::Take sink = send;
  const auto write = [](archive* /*zip*/, void* to, const void* bytes, size_t size) -> la_ssize_t {
    const bool sent = (*static_cast<BakeFiles::Take*>(to))({static_cast<const char*>(bytes), size});
    return sent ? static_cast<la_ssize_t>(size) : -1;
  };
  // Left to itself, the library would give an archive that was cut short a proper ending.
  const auto abandon = [](archive* zip) {
    archive_write_fail(zip);
    archive_write_free(zip);
  };
  const std::unique_ptr<archive, decltype(abandon)> zip(archive_write_new());
  const auto check = [](la_ssize_t result) {
    if (result < 0) throw std::runtime_error("the archive could not be sent");
  };
  check(archive_write_set_format_zip(zip.get()));
  check(archive_write_zip_set_compression_store(zip.get()));
  check(archive_write_set_bytes_in_last_block(zip.get(), 1));
  check(archive_write_open(zip.get(), &sink, nullptr, write, nullptr));
  for (const std::string& name : files.Names()) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    check(archive_write_header(zip.get(), entry.get()));
    files.Read(name, [&](std::string_view chunk) {
      check(archive_write_data(zip.get(), chunk.data(), chunk.size()));
      return true;
    });
  }
  check(archive_write_close(zip.get()));
}

}  // namespace bakefarm
