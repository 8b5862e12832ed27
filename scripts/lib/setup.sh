# shellcheck shell=bash
# Installs packages and builds the project, for the scripts that source this file. Nothing here
# reads stdin or writes to stdout, which belong to the command that runs afterwards.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"

say() {
    echo "${0##*/}: $*" >&2
}

# Exits with crashtest's status for an error, so that a broken set-up never reads as a failed case.
die() {
    say "$@"
    exit 3
}

have() {
    command -v "$1" >/dev/null
}

is_debian_like() {
    have dpkg-query && have apt-get
}

missing_packages() {
    local installed package
    # dpkg-query fails on a package that it has never seen, but still lists the others.
    installed=$(dpkg-query --show --showformat='${Package} ${db:Status-Status}\n' "$@" \
        2>/dev/null) || true
    for package; do
        [[ $'\n'$installed$'\n' == *$'\n'"$package installed"$'\n'* ]] || echo "$package"
    done
}

apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet -o DPkg::Lock::Timeout=120)
    if [[ $(id -u) == 0 ]]; then
        say "installing missing packages: $*"
    else
        have sudo || die "there is no sudo here; as root, run: apt-get install $*"
        say "installing missing packages with sudo: $*"
        apt=(sudo "${apt[@]}")
    fi
    # A fresh system has no package lists, and old lists name files that the mirror has dropped.
    "${apt[@]}" update || say "could not update every package list; trying to install anyway"
    "${apt[@]}" install --yes --no-install-recommends "$@" || die "could not install: $*"
} </dev/null >&2

# Elsewhere than on Debian's family the names differ, so the build is the only test of what is
# missing: the list is kept for when it fails.
needs_hint=
need_packages() {
    local missing
    if is_debian_like; then
        mapfile -t missing < <(missing_packages "$@")
        ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
    else
        needs_hint="; it needs this system's equivalents of these Debian packages: $*"
    fi
}

# Prints the build directory: the preset's, or build/NAME without one.
build_dir_or() {
    echo "$root/build/${CRASHTEST_PRESET:-$1}"
}

# configure DIR [CMAKE_ARG...]: the arguments apply only without a preset.
configure() {
    local dir=$1 extra
    shift
    read -ra extra <<<"${CRASHTEST_CMAKE_ARGS:-}"
    if [[ -n ${CRASHTEST_PRESET:-} ]]; then
        set -- --preset "$CRASHTEST_PRESET"
    elif [[ -f $dir/build.ninja && ${#extra[@]} == 0 ]]; then
        return 0 # Ninja reruns CMake when it has to.
    fi
    cmake -S "$root" -B "$dir" -G Ninja --log-level=WARNING "$@" "${extra[@]}" ||
        die "could not configure the build$needs_hint"
} </dev/null >&2

# build DIR TARGET [CMAKE_ARG...]: the lock lets several scripts start at once, as in a pipeline.
build() {
    local dir=$1 target=$2
    shift 2
    mkdir -p "$root/build" || die "cannot write to $root/build"
    {
        flock 9
        configure "$dir" "$@"
        cmake --build "$dir" --target "$target" || die "the build failed$needs_hint"
    } 9>"$dir.lock" </dev/null >&2
}
