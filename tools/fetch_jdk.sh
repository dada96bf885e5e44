#!/usr/bin/env bash
# Installs conda-forge's builds of some JDKs in the user's cache, where the tests look for them.
# Example: tools/fetch_jdk.sh 21 25
set -euo pipefail

(($# > 0)) || {
  echo "Usage: $0 RELEASE..." >&2
  exit 2
}
for release; do
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/demi-jdks/$release
  [[ ! -x $prefix/lib/jvm/bin/javac ]] || continue
  command -v micromamba >/dev/null || {
    echo "There is no micromamba. Install it, or name a JDK $release in JDK${release}_HOME." >&2
    exit 1
  }
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "openjdk=$release"
done
