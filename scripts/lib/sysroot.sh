# shellcheck shell=bash disable=SC2154,SC2034  # sourced after setup.sh, by scripts that use its names
# Unpacks Debian's arm64 packages into build/sysroot. The machine's own packages and architectures
# stay as they are, and nothing here needs root.

sysroot=$root/build/sysroot
cross_dir=$root/build/aarch64
cross_settings=(
    --toolchain "$root/cmake/aarch64.cmake" -DBUILD_TESTING=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
)

# arm_apt TOOL ARG...: with the current folder for its state, in which nothing is installed.
arm_apt() {
    "$1" --quiet -o Dir::State="$PWD" -o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD" \
        -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=true "${@:2}"
}

unpack_libraries() {
    local package link
    arm_apt apt-get install --download-only --yes --no-install-recommends "${sysroot_packages[@]}" ||
        return
    # The packages name both, and the merged layout wants one to lead to the other.
    mkdir -p tree/usr/{bin,lib} && ln -s usr/bin usr/lib tree/ || return
    # The cross compiler has its own headers of the C library, and two versions of those do not mix.
    rm -f archives/{libc6-dev,linux-libc-dev}_*.deb
    for package in archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C tree || return
    done
    # This <unwind.h> would hide the compiler's.
    rm -f tree/usr/include/{,*/}unwind.h
    find tree -type l -lname '/*' | while IFS= read -r link; do
        ln -sfnr "tree$(readlink "$link")" "$link"
    done
}

# The cloud kernel is smaller, but cannot share a folder.
unpack_kernel() {
    local package
    package=$(arm_apt apt-cache depends linux-image-arm64 |
        awk '/Depends: linux-image/ { print $2; exit }')
    arm_apt apt-get download "$package" && mkdir -p kernel initramfs/{bin,modules} || return
    dpkg-deb --fsys-tarfile "$package"_*.deb |
        tar -x -C kernel --wildcards '*/vmlinuz*' '*/kernel/fs/*' '*/9p/*' '*/virtio/*' &&
        mv kernel/boot/vmlinuz* tree/vmlinuz || return
    find kernel -regextype posix-extended -regex \
        '.*/(virtio_mmio|netfs|fscache|9pnet|9pnet_virtio|9p)\.ko.*' -exec mv {} initramfs/modules \;
    cp tree/bin/busybox initramfs/bin/ &&
        (cd initramfs && find . | cpio --quiet --create --format=newc --owner=0:0) >tree/initramfs
}

make_sysroot() (
    local work=$sysroot.partial
    trap 'rm -rf "$work"' EXIT
    rm -rf "$work" "$sysroot"
    mkdir -p "$work"/{lists,archives}/partial && cd "$work" && : >status || exit
    arm_apt apt-get update && unpack_libraries && unpack_kernel &&
        echo "${sysroot_packages[*]}" >tree/packages && mv tree "$sysroot"
)

need_sysroot() {
    local log
    mkdir -p "$root/build" || die "cannot write to $root/build"
    {
        flock 9
        [[ $(cat "$sysroot/packages" 2>/dev/null) != "${sysroot_packages[*]}" ]] || return 0
        is_debian_like || die "the emulated machine is made of Debian's packages, and needs apt-get"
        say "fetching arm64 packages into ${sysroot#"$root"/}"
        log=$(make_sysroot 2>&1) && return
        echo "$log"
        die "could not fetch the arm64 packages"
    } 9>"$sysroot.lock" </dev/null >&2
}
