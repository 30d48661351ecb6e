#!/bin/sh
# Installs those of the named Debian packages that are missing.
set -eu

if ! command -v apt-get >/dev/null; then
    echo "This system has no apt-get; install its equivalents of: $*" >&2
    exit 1
fi

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

missing=
for package; do
    is_installed "$package" || missing="$missing $package"
done
if [ -z "$missing" ]; then
    echo "All packages are installed."
    exit 0
fi

if [ -e /etc/nginx ]; then had_nginx=true; else had_nginx=false; fi

as_root apt-get update --quiet
as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install --quiet --yes --no-install-recommends $missing

# Debian starts a newly installed nginx on port 80, but the tests only need the program.
if ! $had_nginx && [ -e /etc/init.d/nginx ]; then
    as_root invoke-rc.d nginx stop
    as_root update-rc.d nginx disable
fi
