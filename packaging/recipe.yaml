# From the repository's root: rattler-build build --recipe packaging --output-dir build/channel
package:
  name: bakefarm
  version: 0.4.0

source:
  path: ..

build:
  number: 0
  script:
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_TESTING=OFF
    - cmake --build build --target bakefarm --parallel "$CPU_COUNT"
    - cmake --install build

# The versions are those of environment.yml.
requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake 4.4.*
    - ninja 1.13.*
    - nodejs 22.*
  host:
    - assimp 6.0.*
    - cli11 2.7.*
    - cpp-httplib 0.43.*
    - draco 1.5.*
    - embree 4.4.*
    - fmt 12.1.*
    - libabseil 20250512.*
    - libarchive 3.8.*
    - libgrpc 1.74.*
    - libhiredis 1.3.*
    - libprotobuf 6.31.*
    - meshoptimizer 1.0.*
    - nlohmann_json 3.12.*
    - openimagedenoise 2.5.*
    - openimageio 2.5.*
    - openssl 3.6.*
    - prometheus-cpp 1.3.*
    - qhull 2020.2.*
    - spdlog 1.17.*
    - tomlplusplus 3.3.*
    - xxhash 0.8.*
    - zlib 1.3.*
    - zstd 1.5.*  # For cpp-httplib.
  # The other libraries add themselves.
  run:
    - draco 1.5.*
    - meshoptimizer 1.0.*

tests:
  - package_contents:
      bin: [bakefarm]
      files:
        - share/bash-completion/completions/bakefarm.bash
        - share/doc/bakefarm/THIRD_PARTY_NOTICES.md
  - script:
      - test "$(bakefarm --version)" = "bakefarm $PKG_VERSION"
      - bakefarm bake "$PREFIX/share/bakefarm/examples/gallery.glb" -o out --quality preview --max-texels 20000
      - test -s out/lightmap_0.exr

about:
  summary: Precomputes lighting for games, on one machine or on a farm
  license: MIT
  license_file: [LICENSE, THIRD_PARTY_NOTICES.md]
