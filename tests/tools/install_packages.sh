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

# Debian starts a newly installed server, now and at each boot, but the tests only need the program.
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
    trap 'as_root rm -f $policy' EXIT
    trap 'exit 1' HUP INT TERM
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin $policy
fi

as_root apt-get update --quiet
as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install --quiet --yes --no-remove --no-install-recommends $missing

for package in $missing; do
    case $package in
    nginx | caddy | haproxy | prometheus) ;;
    *) continue ;;
    esac
    if [ -e "/etc/init.d/$package" ]; then
        as_root update-rc.d "$package" disable
    elif command -v systemctl >/dev/null; then
        as_root systemctl disable "$package"
    fi
done
