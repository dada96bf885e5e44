#!/usr/bin/env bash
# Unpacks Debian's AArch64 libraries and JDK into FOLDER, for a cross build. Installing them instead would
# upgrade dozens of this machine's own packages, so apt works from lists of its own, and needs no root.
set -euo pipefail

PACKAGES=(libasmjit-dev libmimalloc-dev libmimalloc2.0 libfmt-dev libfmt9 zlib1g-dev zlib1g doctest-dev
  libcapstone-dev libcapstone4 openjdk-17-jre-headless openjdk-17-jdk-headless
  liblcms2-2 libjpeg62-turbo libfontconfig1 libexpat1 libfreetype6 libpng16-16 libbrotli1 libharfbuzz0b
  libgraphite2-3 libglib2.0-0 libpcre2-8-0)

sysroot=$(realpath -m "${1:?Usage: $0 FOLDER}")
[[ $(cat "$sysroot/packages" 2>/dev/null) != "${PACKAGES[*]}" ]] || exit 0
echo "Fetching AArch64 packages into $sysroot" >&2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$sysroot" "$scratch/lists/partial"
cd "$scratch"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
  -o Dir::State::Lists="$scratch/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$scratch")
"${apt[@]}" update
"${apt[@]}" download "${PACKAGES[@]}"
for package in *.deb; do dpkg -x "$package" "$sysroot"; done

# Absolute links would lead out of the sysroot.
find "$sysroot" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
  target=$sysroot$(readlink "$link")
  [[ ! -e $target ]] || ln -sfnr "$target" "$link"
done
echo "${PACKAGES[*]}" >"$sysroot/packages"
