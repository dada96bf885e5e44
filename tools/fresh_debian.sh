#!/usr/bin/env bash
# Proves the README's two commands on a Debian that has nothing installed: makes one with debootstrap, and runs
# them there on the last commit. It needs root and 4 GB. A second run uses the same system, and what it has built.
#
# Usage: tools/fresh_debian.sh bookworm|trixie FOLDER [COMMAND]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

if (($# < 2)); then
  sed -n 's/^# Usage/Usage/p' tools/fresh_debian.sh >&2
  exit 2
fi
suite=$1
root=$(realpath -m "$2")
command=${3:-./dev run && ./dev test}

[[ -x $root/usr/bin/apt-get ]] || debootstrap --variant=minbase --include=git "$suite" "$root"
cp /etc/hosts "$root/etc/hosts"
# Some tests ask git for the list of sources.
git bundle create -q "$root/demi.bundle" HEAD

# The mounts are the namespace's, and go with it.
# shellcheck disable=SC2016
unshare --mount --fork bash -euc '
  for folder in dev proc sys; do mount --rbind "/$folder" "$0/$folder"; done
  exec chroot "$0" env -i HOME=/root PATH=/usr/sbin:/usr/bin bash -euc "
    git init -q /demi && cd /demi && git fetch -q /demi.bundle HEAD && git checkout -qf FETCH_HEAD
    eval \"\$0\"" "$1"' "$root" "$command"
