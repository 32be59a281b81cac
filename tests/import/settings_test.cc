#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "cli/settings_file.h"
#include "common/settings/describe.h"
#include "common/system/files.h"
#include "tests/import/scene_files.h"
#include "tests/support/program.h"

namespace bakefarm {
namespace {

using testing::HasSubstr;
using SettingsFiles = SceneFiles;

TEST_F(SettingsFiles, TheReferencePageIsCurrent) {
  EXPECT_EQ(ReadFile(BAKEFARM_SOURCE_DIR "/docs/settings.md"), schema::ReferencePage(Settings()))
      << "Run: build/bin/bakefarm settings > docs/settings.md";
}

TEST_F(SettingsFiles, InitWritesAFileThatChangesNothingAndNeverOverwritesOne) {
  EXPECT_EQ(Program({"init", scratch / "a.toml"}).Wait().exit_code, 0);
  EXPECT_EQ(ReadSettingsFile(scratch / "a.toml").ByteSizeLong(), 0U);
  Put("mine.toml", "seed = 3");
  EXPECT_EQ(Program({"init", scratch / "mine.toml"}).Wait().exit_code, 2);
  EXPECT_EQ(ReadFile(scratch / "mine.toml"), "seed = 3");
}

void ExpectEveryFieldGiven(const schema::Message& message) {
  for (const schema::Field* field : schema::FieldsOf(message)) {
    ASSERT_TRUE(schema::IsGiven(message, *field)) << field->name() << " needs an example";
    if (field->message_type() != nullptr) {
      ExpectEveryFieldGiven(message.GetReflection()->GetRepeatedMessage(message, field, 0));
    }
  }
}

TEST_F(SettingsFiles, EveryLineOfTheCommentedFileWorksOnceItIsUncommented) {
  std::string text;
  for (const std::string_view line : absl::StrSplit(schema::CommentedFile(Settings()), '\n')) {
    if (line.size() > 1 && line[1] != ' ') text.append(line.substr(1)).append("\n");
  }
  Put("all.toml", text);
  ExpectEveryFieldGiven(ReadSettingsFile(scratch / "all.toml"));
}

TEST_F(SettingsFiles, AByteOrderMarkCrlfAndAccentsChangeNothing) {
  const std::string clean = "# Éclairage\nsky = 'ciels\\été.hdr'\ntexel_size = 0.1\n";
  Put("scène/clean.toml", clean);
  Put("scène/réglages.toml", "\xef\xbb\xbf" + absl::StrReplaceAll(clean, {{"\n", "\r\n"}}));
  const Settings read = ReadSettingsFile(scratch / "scène/réglages.toml");
  EXPECT_EQ(read.SerializeAsString(), ReadSettingsFile(scratch / "scène/clean.toml").SerializeAsString());
  EXPECT_EQ(read.sky(), scratch / "scène/ciels/été.hdr");
}

TEST_F(SettingsFiles, AnUnknownKeyGetsItsLineAndASuggestion) {
  Put("a.toml", "seed = 1\ntexel_sise = 0.1\n");
  EXPECT_THAT([&] { ReadSettingsFile(scratch / "a.toml"); },
              testing::ThrowsMessage<InputError>(
                  HasSubstr("a.toml:2: there is no setting \"texel_sise\". Did you mean \"texel_size\"?")));
}

TEST_F(SettingsFiles, AFlagWinsOverAKeyThatExcludesIt) {
  Put("a.toml", "texel_size = 0.1\n");
  examples::SceneBuilder().Save(scratch / "a.glb");
  EXPECT_EQ(Program({"check", scratch / "a.glb", "--config", scratch / "a.toml", "--max-texels", "999"})
                .Wait()
                .exit_code,
            0);
  EXPECT_EQ(
      Program({"check", scratch / "a.glb", "--texel-size", "1", "--max-texels", "999"}).Wait().exit_code, 2);
}

}  // namespace
}  // namespace bakefarm
