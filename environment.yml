name: bakefarm
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Tools
  - cxx-compiler=2.0
  - gxx=15.3
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - mold=2.40
  - clang-tools=22.1
  - clang-22=22.1  # For the compiler headers that clang-tidy needs.
  - mypy=1.20
  - ruff=0.16
  - shellcheck=0.11
  # Libraries
  - cli11=2.7
  - embree=4.4
  - gtest=1.18
  - libabseil=20250512
  - libgrpc=1.74
  - libprotobuf=6.31
  - nlohmann_json=3.12
  - openimagedenoise=2.5
  - openimageio=2.5
  - tomlplusplus=3.3
  - xxhash=0.8
  - zlib=1.3
