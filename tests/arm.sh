#!/usr/bin/env bash
# Run Python for 64-bit Arm under emulation: tests/arm.sh DIRECTORY ARGUMENT...
# Needs Debian's apt and micromamba, but no privileges. The emulator, conda-forge's Python and
# the AArch64 wheels of the dependencies are unpacked into DIRECTORY on the first run.
set -euo pipefail
mkdir -p "$1"
directory=$(realpath "$1")
shift
project=$(realpath "$(dirname "$0")/..")
version=$(<"$project/.python-version")
prefix=$directory/python

# Debian's qemu-user-static is unpacked without being installed.
unpack_emulator() {
    local state=$directory/apt
    mkdir -p "$state"/{lists,archives}/partial
    touch "$state/status"
    local apt=(
        apt-get -qq -o Debug::NoLocking=1
        -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    )
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends qemu-user-static
    for package in "$state"/archives/*.deb; do dpkg -x "$package" "$directory/qemu"; done
}

# The sysroot package provides the C library and the dynamic loader.
install_python() {
    micromamba create --yes --quiet --no-pyc --prefix "$prefix" --platform linux-aarch64 \
        --channel conda-forge "python=$version" libstdcxx sysroot_linux-aarch64
}

install_dependencies() {
    pip install --quiet --upgrade --no-compile --target "$directory/site" --only-binary=:all: \
        --python-version "$version" --platform manylinux2014_aarch64 \
        --platform manylinux_2_27_aarch64 --platform manylinux_2_28_aarch64 "$project"
    rm -r "$directory"/site/nx_hyperbolic* # The working tree is tested, not this copy.
}

if [ ! -e "$directory/ready" ]; then
    unpack_emulator
    [ -e "$prefix/bin/python$version" ] || install_python
    install_dependencies
    touch "$directory/ready"
fi
PYTHONPATH=$project:$directory/site NUMBA_CACHE_DIR=$directory/cache \
    exec "$directory/qemu/usr/bin/qemu-aarch64-static" -cpu neoverse-n1 \
    -L "$prefix/aarch64-conda-linux-gnu/sysroot" -E "LD_LIBRARY_PATH=$prefix/lib" \
    "$prefix/bin/python$version" "$@"
