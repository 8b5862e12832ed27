# shellcheck shell=bash disable=SC2034  # the scripts that source this file use the lists
# The Debian packages that each job needs.

build_packages=(
    build-essential
    cmake
    libdw-dev
    libelf-dev
    libjansson-dev
    libtre-dev
    libunwind-dev
    libunwind8
    libxml2-dev
    libyaml-dev
    libzydis-dev
    ninja-build
    pkg-config
)

# These can conflict with LLVM's libunwind, which libc++-dev needs, and are then only unpacked. That
# gives the build libunwind's headers; the tests do without glog.
unpackable_packages=(libgoogle-glog-dev libunwind-dev)

# The real handlers under examples/.
subject_packages=(
    libabsl-dev
    libbackward-cpp-dev
    libgoogle-glog-dev
    libsigsegv-dev
    ocl-icd-opencl-dev
    pocl-opencl-icd
)

test_packages=(
    "${build_packages[@]}"
    "${subject_packages[@]}"
    catch2
    clang
    default-jdk-headless
    doctest-dev
    file
    gdb
    git
    googletest
    libclang-rt-dev
    libcmocka-dev
    libgmock-dev
    libgtest-dev
    libxml2-utils
    llvm
    man-db
    perl
    python3
    strace
    valgrind
)

bench_packages=(
    "${test_packages[@]}"
    check
    libcriterion-dev
    time
)

lint_packages=(
    "${bench_packages[@]}"
    clang-format
    clang-tidy
    shellcheck
)
