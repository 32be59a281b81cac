#include "coordinator/engines/export_folder.h"

#include <nlohmann/json.hpp>

#include "common/blob/blob.h"
#include "common/errors.h"

namespace bakefarm::engines {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRecordFile = "bakefarm_export.json";
constexpr const char* kRecordKey = "exported_files";

fs::path Made(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw InputError("{}: cannot be used as the export's folder: {}", folder.string(), error.message());
  }
  return folder;
}

}  // namespace

ExportFolder::ExportFolder(const fs::path& folder)
    : folder_(Made(folder)), lock_(folder, "another export or a bake"), files_(folder) {
  if (!Exists(kRecordFile)) return;
  try {
    earlier_ = nlohmann::json::parse(ReadUsersFile(folder_ / kRecordFile)).at(kRecordKey).get<Record>();
  } catch (const nlohmann::json::exception&) {
    throw InputError("{}: is not the record of an export, and would be overwritten. Choose another folder",
                     (folder_ / kRecordFile).string());
  }
  std::erase_if(earlier_, [](const auto& entry) { return fs::path(entry.first).has_parent_path(); });
}

bool ExportFolder::Exists(const std::string& name) const {
  return fs::exists(fs::symlink_status(folder_ / name));
}

bool ExportFolder::IsAsExported(const std::string& name) const {
  return fs::is_regular_file(fs::symlink_status(folder_ / name)) &&
         earlier_.contains({name, ToHex(DigestOf(ReadFile(folder_ / name)))});
}

std::string ExportFolder::Stage(std::string name, std::string_view bytes) {
  if (Exists(name) && !IsAsExported(name)) {
    throw InputError(
        "{}: is not from an export, or has been changed since. Move it away, or choose another folder",
        (folder_ / name).string());
  }
  const Record::value_type& entry = *staged_.emplace(name, ToHex(DigestOf(bytes))).first;
  // An engine imports a file again if it is only touched.
  if (!Exists(name) || ToHex(DigestOf(ReadFile(folder_ / name))) != entry.second) files_.Stage(name, bytes);
  return name;
}

void ExportFolder::StageIfMissing(const std::string& name, std::string_view bytes) {
  if (!Exists(name)) files_.Stage(name, bytes);
}

void ExportFolder::Save(const Record& record) const {
  nlohmann::json entries = nlohmann::json::array();
  for (const auto& [name, digest] : record) entries.push_back(nlohmann::json::array({name, digest}));
  ReplaceFile(folder_ / kRecordFile, nlohmann::json({{kRecordKey, entries}}).dump(1) + "\n");
}

void ExportFolder::Commit() {
  // After a crash, old and new files must both be known.
  Record both = earlier_;
  both.insert(staged_.begin(), staged_.end());
  Save(both);
  files_.Commit();
  for (const auto& [name, digest] : earlier_) {
    const auto next = staged_.lower_bound({name, ""});
    if ((next == staged_.end() || next->first != name) && IsAsExported(name)) fs::remove(folder_ / name);
  }
  Save(staged_);
}

}  // namespace bakefarm::engines
