# shellcheck shell=bash disable=SC2034  # the scripts that source this file use the lists
# The Debian packages that each job needs.

# The disassembler of this machine's instructions.
decoder_package=$([[ $(uname -m) == aarch64 ]] && echo libcapstone-dev || echo libzydis-dev)

library_packages=(
    libdw-dev
    libelf-dev
    libjansson-dev
    libtre-dev
    libunwind-dev
    libunwind8
    libxml2-dev
    libyaml-dev
)

tool_packages=(build-essential cmake ninja-build pkg-config)

build_packages=("${tool_packages[@]}" "${library_packages[@]}" "$decoder_package")

# For scripts/aarch64: what this machine needs, and the arm64 packages of the emulated one.
emulator_packages=("${tool_packages[@]}" cpio g++-aarch64-linux-gnu qemu-system-arm)
sysroot_packages=(
    "${library_packages[@]}"
    bash
    busybox-static
    coreutils
    libc-bin
    libcapstone-dev
    libcmocka-dev
    libgtest-dev
    libstdc++6
    libasan8
    liblsan0
    libtsan2
    libubsan1
    libxml2-utils
    util-linux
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
