#include "coordinator/lights/ies.h"

#include <absl/strings/str_replace.h>

#include "common/blob/codec.h"
#include "tests/lighting/lit_floor.h"

namespace bakefarm {
namespace {

float SumOfAngles(float horizontal, float vertical) { return 200 + horizontal + 2 * vertical; }

float CandelaToward(const std::string& text, Vec3 direction) {
  const LightProfile profile = ParseIes(text);
  return profile.peak_cd * profile.Toward(Normalize(direction));
}

TEST(Ies, EachSymmetryFillsTheCircle) {
  const auto at = [](const std::vector<float>& planes, float degrees) {
    const float angle = degrees * kPi / 180;
    return CandelaToward(IesText(1, planes, {0, 90}, SumOfAngles), {std::cos(angle), std::sin(angle), -1}) -
           290;
  };
  EXPECT_NEAR(at({0}, 250), 0, 0.01);
  EXPECT_NEAR(at({0, 90}, 210), 30, 0.01);
  EXPECT_NEAR(at({0, 90, 180}, 210), 150, 0.01);
  EXPECT_NEAR(at({90, 180, 270}, 30), 150, 0.01);
  EXPECT_NEAR(at({0, 180, 360}, 300), 300, 0.01);
  EXPECT_NEAR(at({0, 120, 240}, 330), 60, 0.01);  // On the way back to 0.
}

TEST(Ies, NothingLeavesBeyondTheMeasuredAngles) {
  EXPECT_EQ(CandelaToward(IesText(1, {0}, {0, 90}, SumOfAngles), {1, 0, 0.1F}), 0);
  EXPECT_EQ(CandelaToward(IesText(2, {-40, 40}, {-90, 90}, SumOfAngles), {0, 1, -1}), 0);
}

TEST(Ies, TypesAAndBTurnAboutDifferentAxes) {
  const float corner_deg = std::atan(std::sqrt(0.5F)) * 180 / kPi;
  EXPECT_NEAR(CandelaToward(IesText(2, {-90, 90}, {-50, 50}, SumOfAngles), {1, -1, -1}),
              SumOfAngles(corner_deg, 45), 0.01);
  EXPECT_NEAR(CandelaToward(IesText(3, {0, 90}, {-50, 50}, SumOfAngles), {1, 1, -1}),
              SumOfAngles(45, corner_deg), 0.01);
}

TEST(Ies, TheMultiplierAndBallastFactorApply) {
  EXPECT_EQ(ParseIes("TILT=INCLUDE\n1 2 0 90 1 0.9\n1 1000 3 1 1 1 1 0 0 0 0.5 1 9 0 0 10").peak_cd, 15);
}

TEST(Ies, EveryWayOfSavingItGivesTheSameProfile) {
  const std::string clean = IesText(1, {0, 90}, {0, 22.5F, 90}, SumOfAngles);
  for (const std::string& saved :
       {"\xef\xbb\xbf" + clean.substr(clean.find("TILT")),
        absl::StrReplaceAll(clean, {{"\n", "\r\n"}}) + "\x1a",
        absl::StrReplaceAll(clean, {{"\n", "\r"}, {" ", ", "}, {"TILT=", "tilt = "}})}) {
    EXPECT_EQ(EncodeBytes(ParseIes(saved)), EncodeBytes(ParseIes(clean))) << saved;
  }
}

TEST(Ies, DamageIsRefused) {
  const std::string clean = IesText(1, {0, 90}, {0, 45, 90}, SumOfAngles);
  for (size_t size = 0; size <= clean.rfind(' '); ++size) {
    EXPECT_THROW(ParseIes(clean.substr(0, size)), InputError) << size;
  }
  EXPECT_THROW(ParseIes(IesText(1, {90, 0}, {0}, SumOfAngles)), InputError);
  EXPECT_THROW(ParseIes(IesText(4, {0}, {0}, SumOfAngles)), InputError);
  EXPECT_THROW(ParseIes(IesText(1, {0}, {0}, [](float, float) { return NAN; })), InputError);
}

}  // namespace
}  // namespace bakefarm
