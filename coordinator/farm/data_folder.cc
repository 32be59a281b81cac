#include "coordinator/farm/data_folder.h"

#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include <nlohmann/json.hpp>

#include "common/blob/blob.h"
#include "common/errors.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

constexpr int kFarmFormat = 1;
constexpr std::string_view kTermPrefix = "term-";

fs::path Created(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError("{}: cannot be used as the data folder: {}", folder.string(), error.message());
  return folder;
}

std::string ReadFarmId(const fs::path& folder) {
  const fs::path file = folder / "farm.json";
  if (!fs::exists(file)) {
    // A link cannot replace a file, so of two coordinators that start together, one names the farm.
    const fs::path draft = folder / RandomHex(16);
    ReplaceFile(draft, nlohmann::json({{"format", kFarmFormat}, {"id", RandomHex(16)}}).dump() + "\n");
    std::error_code error;
    fs::create_hard_link(draft, file, error);
    fs::remove(draft);
    if (error && error != std::errc::file_exists) throw std::system_error(error, file.string());
  }
  const auto farm = nlohmann::json::parse(ReadFile(file), nullptr, false);
  if (!farm.contains("format") || !farm.contains("id")) {
    throw InputError("{}: is not a farm's", file.string());
  }
  if (farm["format"] != kFarmFormat) {
    throw InputError("{}: has format {}, from a later bakefarm. Upgrade this one", file.string(),
                     farm["format"].dump());
  }
  return farm["id"];
}

}  // namespace

bool Term::IsCurrent() const {
  std::error_code unsure;
  return fs::exists(folder_, unsure) || unsure;
}

void Term::Discard(const fs::path& path) const {
  std::error_code error;
  fs::rename(path, Trash() / RandomHex(16), error);
  if (error == std::errc::no_space_on_device) fs::remove_all(path, error);
  if (error && error != std::errc::no_such_file_or_directory) throw std::system_error(error, path.string());
}

void Term::EmptyTrash() const {
  for (const fs::path& path : fs::directory_iterator(Trash())) fs::remove_all(path);
}

uint64_t Term::FreeBytes() const {
  std::error_code error;
  const uint64_t bytes = fs::space(folder_, error).available;
  return error ? 0 : bytes;
}

DataFolder::DataFolder(const fs::path& folder, bool shared)
    : folder_(Created(folder)),
      lock_(folder_, shared ? "a coordinator without --redis" : "another coordinator",
            shared ? FolderLock::Mode::kShared : FolderLock::Mode::kExclusive),
      farm_id_(ReadFarmId(folder_)) {}

Term DataFolder::BeginTerm() const {
  uint64_t last = 0;
  for (const fs::path& entry : fs::directory_iterator(folder_)) {
    const std::string name = entry.filename();
    if (uint64_t number = 0;
        name.starts_with(kTermPrefix) && absl::SimpleAtoi(name.substr(kTermPrefix.size()), &number)) {
      last = std::max(last, number);
    }
  }
  const auto folder_of = [&](uint64_t number) { return folder_ / fmt::format("{}{}", kTermPrefix, number); };
  if (last == 0) fs::create_directory(folder_of(0));
  fs::rename(folder_of(last), folder_of(last + 1));
  SyncFolder(folder_);

  const Term term(folder_of(last + 1));
  for (const fs::path& part :
       {term.Jobs(), term.Checkpoints(), term.Uploads(), term.Incoming(), term.Trash()}) {
    fs::create_directory(part);
  }
  for (const fs::path& partial : fs::directory_iterator(term.Incoming())) fs::remove(partial);
  SyncFolder(folder_of(last + 1));
  return term;
}

}  // namespace bakefarm
