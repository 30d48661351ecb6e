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

# Settings of apt and dpkg that last for this run only.
borrowed=
trap 'as_root rm -f $borrowed' EXIT
trap 'exit 1' HUP INT TERM

borrow() {
    borrowed="$borrowed $2"
    printf '%b\n' "$3" | as_root install -m "$1" /dev/stdin "$2"
}

mirror_of() {
    apt-get indextargets --format '$(REPO_URI)' "Origin: Debian" "Codename: $1" | head -n 1
}

# Debian starts a newly installed server, now and at each boot, but the tests only need the program.
policy=/usr/sbin/policy-rc.d
[ -e $policy ] || borrow 755 $policy '#!/bin/sh\nexit 101'

as_root apt-get update --quiet

# Debian 12 has clang 22 in its security suite alone, which debootstrap leaves out.
mirror=$(mirror_of bookworm)
if [ -n "$mirror" ] && [ -z "$(mirror_of bookworm-security)" ] &&
    ! apt-get install --simulate $missing >/dev/null 2>&1; then
    suite="deb ${mirror%/}-security bookworm-security main"
    echo "Some packages need Debian's security suite. For this run, apt also reads: $suite"
    borrow 644 /etc/apt/sources.list.d/cleopatra-setup.list "$suite"
    as_root apt-get update --quiet
fi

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
