# shellcheck shell=bash
# Installs packages and builds the project, for the scripts that source this file. Nothing here
# reads stdin or writes to stdout, which belong to the command that runs afterwards.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"
unpacked=$root/build/unpacked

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
        [[ $'\n'$installed$'\n' == *$'\n'"$package installed"$'\n'* || -d $unpacked/$package ]] ||
            echo "$package"
    done
}

# unpack PACKAGE: its folder appears only once it is whole.
unpack() (
    local partial=$unpacked/$1.$$
    trap 'rm -rf "$partial"' EXIT
    # This <unwind.h> would hide the compiler's.
    mkdir -p "$partial" && cd "$partial" && apt-get download "$1" &&
        dpkg-deb --extract ./*.deb files && rm -f files/usr/include/{,*/}unwind.h &&
        { mv -T files "../$1" || [[ -d ../$1 ]]; }
)

# fetch_packages PACKAGE...: `apt` is the caller's command for apt-get as root.
fetch_packages() {
    local install=(install --yes --no-remove --no-install-recommends) wanted=() package
    # A fresh system has no package lists, and old lists name files that the mirror has dropped.
    "${apt[@]}" update || say "could not update every package list; trying to install anyway"
    for package; do
        if [[ " ${unpackable_packages[*]} " == *" $package "* ]] &&
            ! apt-get "${install[@]}" --simulate "$package"; then
            unpack "$package" || return
        else
            wanted+=("$package")
        fi
    done
    "${apt[@]}" "${install[@]}" "${wanted[@]}"
}

apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet -o DPkg::Lock::Timeout=120) log
    if [[ $(id -u) == 0 ]]; then
        say "installing missing packages: $*"
    else
        have sudo || die "there is no sudo here; as root, run: apt-get install --no-remove $*"
        say "installing missing packages with sudo: $*"
        apt=(sudo "${apt[@]}")
    fi
    log=$(fetch_packages "$@" 2>&1) && return
    echo "$log"
    die "could not install: $*"
} </dev/null >&2

# Elsewhere than on Debian's family the names differ, so the build is the only test of what is
# missing: the list is kept for when it fails.
needs_hint=
has_new_packages=
need_packages() {
    local missing
    if is_debian_like; then
        mapfile -t missing < <(missing_packages "$@")
        ((${#missing[@]} == 0)) || { apt_install "${missing[@]}" && has_new_packages=yes; }
    else
        needs_hint="; it needs this system's equivalents of these Debian packages: $*"
    fi
}

# Prints the build directory: the preset's, or build/NAME without one.
build_dir_or() {
    echo "$root/build/${CRASHTEST_PRESET:-$1}"
}

# Exports the place of libunwind's headers for CMake, if they were only unpacked.
use_unpacked_headers() {
    local header
    for header in "$unpacked"/libunwind-dev/usr/include/{,*/}libunwind-ptrace.h; do
        [[ ! -f $header ]] ||
            export CMAKE_INCLUDE_PATH=${CMAKE_INCLUDE_PATH:+$CMAKE_INCLUDE_PATH:}${header%/*}
    done
}

# configure DIR [CMAKE_ARG...]: the arguments apply only without a preset.
configure() {
    local dir=$1 extra
    shift
    use_unpacked_headers
    read -ra extra <<<"${CRASHTEST_CMAKE_ARGS:-}"
    if [[ -n ${CRASHTEST_PRESET:-} ]]; then
        set -- --preset "$CRASHTEST_PRESET"
    elif [[ -f $dir/build.ninja && ${#extra[@]} == 0 && ! $has_new_packages ]]; then
        return 0 # Ninja reruns CMake when it has to.
    fi
    cmake -S "$root" -B "$dir" -G Ninja --log-level=WARNING "$@" "${extra[@]}" ||
        die "could not configure the build$needs_hint"
} </dev/null >&2

# Turns a build's log into one line, or none if there is nothing to do. A terminal gets the count of
# steps too, and the line is wiped at the end.
show_progress() {
    local line has_begun='' step='^\[([1-9][0-9]*/[0-9]+)\]'
    while IFS= read -r line; do
        [[ $line =~ $step ]] || continue
        if [[ -t 2 ]]; then
            printf '\r%s: building %s\e[K' "${0##*/}" "${BASH_REMATCH[1]}"
        elif [[ ! $has_begun ]]; then
            say "building in ${1#"$root"/}"
        fi
        has_begun=yes
    done
    [[ ! $has_begun || ! -t 2 ]] || printf '\r\e[K'
} >&2

# build DIR TARGET [CMAKE_ARG...]: the lock lets several scripts start at once, as in a pipeline.
build() {
    local dir=$1 target=$2
    shift 2
    mkdir -p "$root/build" || die "cannot write to $root/build"
    {
        flock 9
        {
            configure "$dir" "$@"
            NINJA_STATUS='[%f/%t] ' cmake --build "$dir" --target "$target" ||
                die "the build failed$needs_hint"
        } 2>&1 | tee "$dir.log" | show_progress "$dir" && return
        cat "$dir.log"
        exit 3
    } 9>"$dir.lock" </dev/null >&2
}
