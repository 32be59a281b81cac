#pragma once

// A file of tagged arrays, which any language reads in a few lines. docs/probes.md gives the layout.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/blob/codec.h"
#include "common/errors.h"

namespace bakefarm {

class ChunkWriter {
 public:
  explicit ChunkWriter(std::string_view magic);

  void AddBytes(std::string_view tag, std::string_view bytes);
  template <codec::Flat T>
  void Add(std::string_view tag, const std::vector<T>& records) {
    AddBytes(tag, std::string_view(EncodeBytes(records)).substr(sizeof(uint64_t)));
  }
  // One member of each record.
  template <typename Record, codec::Flat T>
  void Add(std::string_view tag, const std::vector<Record>& records, T Record::* member) {
    std::vector<T> column;
    column.reserve(records.size());
    for (const Record& record : records) column.push_back(record.*member);
    Add(tag, column);
  }

  std::string Take() && { return std::move(bytes_); }

 private:
  std::string bytes_;
};

// Throws InputError for a damaged file. The bytes must outlive it.
class ChunkReader {
 public:
  ChunkReader(std::string_view magic, std::string_view bytes);

  static void Require(bool holds, std::string_view tag) {
    if (!holds) throw InputError("is damaged, in its {} chunk. Bake it again", tag);
  }

  std::string_view Bytes(std::string_view tag) const;
  template <codec::Flat T>
  std::vector<T> Read(std::string_view tag) const {
    std::string_view bytes = Bytes(tag);
    std::vector<T> records(bytes.size() / sizeof(T));
    codec::Take(bytes, records.data(), records.size() * sizeof(T));
    Require(bytes.empty(), tag);
    return records;
  }
  // Into one member of each record.
  template <typename Record, codec::Flat T>
  void Read(std::string_view tag, std::vector<Record>& records, T Record::* member) const {
    const std::vector<T> column = Read<T>(tag);
    Require(column.size() == records.size(), tag);
    for (size_t i = 0; i < column.size(); ++i) records[i].*member = column[i];
  }

 private:
  std::map<std::string_view, std::string_view> chunks_;
};

}  // namespace bakefarm
