// The program as users run it: real processes, signals and files.

#include "tests/support/program.h"

#include <gtest/gtest.h>

#include <csignal>
#include <map>
#include <thread>

#include "common/system/files.h"
#include "tests/support/baked.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;
using namespace examples;
using Arguments = std::vector<std::string>;

class Command : public testing::Test {
 protected:
  Command() { fs::copy(fs::path(BAKEFARM_SOURCE_DIR) / "examples/gallery.glb", scene); }

  Arguments BakeInto(const std::string& folder, const Arguments& more = {}) const {
    Arguments arguments = {"bake",         scene, "-o", scratch / folder, "--stats", scratch / "stats.json",
                           "--texel-size", "0.15"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }

  // Returns the bake's statistics.
  Json Bake(const std::string& folder, const Arguments& more = {}) {
    last = Program(BakeInto(folder, more)).Wait();
    EXPECT_EQ(last.exit_code, 0) << last.messages;
    return Json::parse(ReadFile(scratch / "stats.json"));
  }

  std::map<fs::path, std::string> Outputs(const std::string& folder) const {
    std::map<fs::path, std::string> digests;
    for (const fs::directory_entry& entry : fs::directory_iterator(scratch / folder)) {
      if (entry.is_regular_file()) digests[entry.path().filename()] = ToHex(DigestOf(ReadFile(entry)));
    }
    return digests;
  }

  std::vector<fs::path> Segments(const std::string& folder) const {
    std::vector<fs::path> segments;
    std::error_code not_there_yet;
    for (const fs::path& file : fs::directory_iterator(scratch / folder / "checkpoint", not_there_yet)) {
      if (file.extension() == ".segment") segments.push_back(file);
    }
    return segments;
  }

  void AwaitASegment(const std::string& folder) const {
    while (Segments(folder).empty()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  void ExpectRefusal(const Arguments& arguments, const std::string& cause) {
    last = Program(arguments).Wait();
    EXPECT_EQ(last.exit_code, 2);
    EXPECT_NE(last.messages.find(cause), std::string::npos) << last.messages;
  }

  Scratch scratch;
  fs::path scene = scratch / "gallery.glb";
  Finished last{};
};

TEST_F(Command, AnyNumberOfThreadsGivesTheSameBytes) {
  Bake("one", {"--threads", "1"});
  Bake("three", {"--threads", "3"});
  EXPECT_EQ(Outputs("one").size(), 5U);
  EXPECT_EQ(Outputs("one"), Outputs("three"));
  EXPECT_EQ(last.messages.find('\r'), std::string::npos) << "piped progress must be plain lines";
}

TEST_F(Command, ABakeKilledAtRandomMomentsResumesToTheSameBytes) {
  const Arguments longer = {"--texel-size", "0.08"};
  const Json whole = Bake("whole", longer);
  const auto seconds = whole["seconds"].get<float>();
  Random random(1);
  for (int kill = 0; kill < 5; ++kill) {
    const Program program(BakeInto("killed", longer));
    std::this_thread::sleep_for(std::chrono::duration<float>(random.Between(0, seconds / 2)));
    if (kill == 2) AwaitASegment("killed");
  }
  EXPECT_LT(Bake("killed", longer)["tasks_computed"], whole["tasks_computed"]);
  EXPECT_EQ(Outputs("killed"), Outputs("whole"));
}

TEST_F(Command, CtrlCStopsABakeAndKeepsItsWorkAndItsFolderIsLockedMeanwhile) {
  Program program(BakeInto("out", {"--texel-size", "0.02", "--quality", "final"}));
  AwaitASegment("out");
  ExpectRefusal(BakeInto("out"), "another bake is using this folder");
  program.Signal(SIGINT);
  const Finished stopped = program.Wait();
  EXPECT_EQ(stopped.exit_code, 1);
  EXPECT_TRUE(stopped.messages.ends_with("Run the same command to resume.\n")) << stopped.messages;
  EXPECT_FALSE(Segments("out").empty());
  EXPECT_TRUE(Outputs("out").empty());
}

TEST_F(Command, TheWorkOfADamagedCheckpointIsDoneAgain) {
  Bake("out");
  const auto whole = Outputs("out");
  EXPECT_EQ(Bake("out")["tasks_computed"], 0);
  for (const bool truncate : {true, false}) {
    const std::vector<fs::path> segments = Segments("out");
    for (const fs::path& segment : segments) {
      std::string bytes = ReadFile(segment);
      if (truncate) bytes.resize(bytes.size() / 2);
      ++bytes.back();
      WriteFile(segment, bytes);
    }
    EXPECT_GT(Bake("out")["tasks_computed"], 0);
    EXPECT_NE(last.messages.find("Damaged checkpoint files: "), std::string::npos) << last.messages;
    EXPECT_EQ(Outputs("out"), whole);
  }
}

TEST_F(Command, FinalQualityBuildsOnTheSamplesOfDefault) {
  const auto gathered = [](const Json& stats) {
    int64_t rays = 0;
    for (const Json& stage : stats["stages"]) {
      rays += stage["name"].get<std::string>().starts_with("gather") ? stage["rays"].get<int64_t>() : 0;
    }
    return rays;
  };
  const int64_t first = gathered(Bake("steps"));
  const int64_t second = gathered(Bake("steps", {"--quality", "final"}));
  EXPECT_GT(second, 0);
  EXPECT_EQ(first + second, gathered(Bake("direct", {"--quality", "final"})));
  EXPECT_EQ(Outputs("steps"), Outputs("direct"));
}

TEST_F(Command, AChangedSceneReusesNothingStaleAndLeavesNoOldPages) {
  SceneBuilder builder;
  builder.Add("floor", Floor(10), Matte({}));
  builder.AddSun(kPi, {0, -1, 0});
  builder.Save(scene);
  Bake("out", {"--page-size", "64"});
  builder.GetDocument().json["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"] = 2 * kPi;
  builder.Save(scene);
  Bake("out", {"--page-size", "64"});
  EXPECT_NEAR(Baked(scratch / "out").LightAt({1, 0, 2}, {0, 1, 0}).x, 2, 0.01);
  Bake("out");
  Bake("fresh");
  EXPECT_EQ(Outputs("out"), Outputs("fresh"));
}

TEST_F(Command, BadInputGetsOneMessageAndLeavesTheEarlierResultWhole) {
  Bake("out", {"--quality", "preview"});
  const auto before = Outputs("out");
  ExpectRefusal(BakeInto("out", {"--sky", "1,2"}), "--sky");
  ExpectRefusal(BakeInto("out", {"--stats", scene}), "would be overwritten");
  ExpectRefusal(BakeInto("out", {"--sky", scene}), scene.string() + ": cannot be decoded");
  ExpectRefusal(BakeInto("out", {"--texel-size", "nan"}), "--texel-size");
  ExpectRefusal(BakeInto("out", {"--texel-size", "0.00001"}), "Raise --texel-size");
  ExpectRefusal(BakeInto("out", {"--memory-limit", "1MiB"}), "of memory and --memory-limit is 1 MiB");
  ExpectRefusal(BakeInto("out", {"--quality", "best"}), "preview, default, final");
  ExpectRefusal({"bake", scratch / "out/scene.glb", "-o", scratch / "out"}, "overwrite its own input");
  WriteFile(scene, R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [4]}]})");
  ExpectRefusal(BakeInto("out"), "");
  EXPECT_EQ(last.messages,
            "bakefarm: " + scene.string() + ": scenes[0].nodes[0] is 4, but there are only 0 nodes\n");
  EXPECT_EQ(Outputs("out"), before);
}

TEST_F(Command, FilesThatNoBakeWroteAreNeverOverwritten) {
  for (const std::string name : {"manifest.json", "preview.png"}) {
    fs::create_directory(scratch / ("with " + name));
    WriteFile(scratch / ("with " + name) / name, "{}");
    ExpectRefusal(BakeInto("with " + name), name + ": is not from a bake");
    EXPECT_EQ(ReadFile(scratch / ("with " + name) / name), "{}");
  }
}

TEST_F(Command, ASettingsFileStandsInForFlagsWhichWinOverIt) {
  const std::string file = scratch / "bake.toml";
  WriteFile(file,
            "\xef\xbb\xbf# Ours\r\nsky = [0.1, 0.2, 1]\r\nquality = 'Preview'\r\nbounce_cache = "
            "false\r\ntexel_size = 9\r\n");
  Bake("file", {"--config", file});
  Bake("flags", {"--sky", "0.1,0.2,1", "--quality", "preview", "--no-bounce-cache"});
  EXPECT_EQ(Outputs("file"), Outputs("flags"));
  WriteFile(file, "seed = 1\nqualty = 'final'\n");
  ExpectRefusal(BakeInto("file", {"--config", file}), file + ":2: there is no setting \"qualty\"");
}

}  // namespace
}  // namespace bakefarm
