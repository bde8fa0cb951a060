# For rattler-build. scripts/install-conda builds this and installs the result.
package:
  name: tdreport
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  script:
    file: build.sh
    env:
      # The tests set 0, to save time.
      TDREPORT_OPTIMIZATION: ${{ env.get("TDREPORT_OPTIMIZATION", default="2") }}
  dynamic_linking:
    overlinking_behavior: error

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }} # for the static libstdc++ that LLVM needs
    - ${{ stdlib("c") }}
    - meson >=1.0
    - ninja
    - pkg-config
    - python
    - r-fontliberation # conda-forge's Liberation Sans; build.sh takes the fonts and leaves R
  host:
    - cairo
    - elfutils
    - glib
    - harfbuzz
    - jansson
    - liblzma-devel
    - libpng
    - pango
    - zlib
    - zstd
    # The decoder reads LLVM's text, which changes between versions.
    - llvmdev 22.*
    # Those that come with the old glibc lack most of perf's file format.
    - kernel-headers_${{ target_platform }} >=6.1
    # Only for cairo's and fontconfig's pkg-config files.
    - expat
    - xorg-xorgproto
  ignore_run_exports:
    from_package:
      - ${{ compiler("cxx") }}
      - expat
      - llvmdev
      - xorg-xorgproto

tests:
  - package_contents:
      bin: [tdreport]
      files:
        - share/bash-completion/completions/tdreport
        - share/fonts/tdreport/LiberationSans-Bold.ttf
        - share/fonts/tdreport/LiberationSans-Regular.ttf
        - share/man/man1/tdreport.1
  - script:
      - tdreport models | grep neoverse-n1

about:
  summary: Per-function top-down analysis of perf recordings
  license: MIT
  license_file: LICENSE
