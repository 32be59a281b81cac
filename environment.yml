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
  - compiler-rt22=22.1  # The sanitizers and libFuzzer.
  - mypy=1.20
  - ruff=0.16
  - shellcheck=0.11
  - nodejs=22
  # What the tests and `./dev farm` run beside bakefarm
  - grpcurl=1.9
  - kubernetes-helm=4.2
  - redis-server=8.8
  # Libraries
  - assimp=6.0
  - cli11=2.7
  - cpp-httplib=0.43
  - draco=1.5
  - embree=4.4
  - fmt=12.1
  - gtest=1.18
  - libabseil=20250512
  - libarchive=3.8
  - libgrpc=1.74
  - libhiredis=1.3
  - libprotobuf=6.31
  - meshoptimizer=1.0
  - nlohmann_json=3.12
  - openimagedenoise=2.5
  - openimageio=2.5
  - openssl=3.6
  - prometheus-cpp=1.3
  - qhull=2020.2
  - spdlog=1.17
  - tomlplusplus=3.3
  - xxhash=0.8
  - zlib=1.3
