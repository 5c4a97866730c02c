# Everything that building, testing and linting needs. ./dev installs it.
name: firesteel
channels: [conda-forge]
dependencies:
  - python=3.12
  - pip
  - gxx_linux-64=14
  - cmake
  - ninja
  - ccache
  - mold
  - clang-tools=22
  - clang-22 # For the built-in headers that clang-tidy needs.
  - libprotobuf
  - libboost-headers
  - fmt
  - re2
  - pcre2
  - icu
  - libhwy
  - fast_float
  - xxhash
  - mimalloc
  - cli11
  - libedit
  - indicators
  - nlohmann_json
  - tzdata
  - gtest
  - rapidcheck
  - pytest
  - ruff
  - mypy
