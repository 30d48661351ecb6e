# Part of the top Makefile.
# make install    installs under PREFIX=/usr/local, inside DESTDIR; keeps an existing config
# make uninstall  removes that again, except for the config and the database
# make dist       packs the last commit as build/cleopatra-VERSION.tar.gz
# make deb        builds build/cleopatra_VERSION_ARCHITECTURE.deb
# make distcheck  installs the last commit from a clone, the tarball and the .deb, and runs each

VERSION := $(shell sed -n 's/^.define .*VERSION "\(.*\)"/\1/p' daemon/version.h)

PREFIX ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX:/=)),,$(PREFIX))/etc
UNITDIR ?= $(PREFIX)/lib/systemd/system

# The binary that is installed, and the one that is packaged.
PROGRAM ?= $(BUILD)/cleopatra
DEB_PROGRAM ?= build/hardened/cleopatra
OUTPUT ?= build

TO_PROGRAM = $(DESTDIR)$(PREFIX)/bin/cleopatra
TO_MANUAL = $(DESTDIR)$(PREFIX)/share/man/man1/cleopatra.1
TO_COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/cleopatra
TO_USER = $(DESTDIR)$(PREFIX)/lib/sysusers.d/cleopatra.conf
TO_DOCS = $(DESTDIR)$(PREFIX)/share/doc/cleopatra
TO_CONFIG = $(DESTDIR)$(SYSCONFDIR)/cleopatra/cleopatra.conf
TO_UNIT = $(DESTDIR)$(UNITDIR)/cleopatra.service
TO_TEMPLATE = $(DESTDIR)$(UNITDIR)/cleopatra@.service

DOCS := README.md $(wildcard docs/* conf/*.conf conf/*.json conf/*.yml)
DEBIAN_LOGS := /var/log/nginx/*access.log, /var/log/apache2/*access.log
FROM_INPUT := install -D -m 644 /dev/stdin

.PHONY: install uninstall dist deb distcheck

install: $(PROGRAM)
	install -D -m 755 $< "$(TO_PROGRAM)"
	install -D -m 644 conf/cleopatra.1 "$(TO_MANUAL)"
	install -D -m 644 conf/completion.bash "$(TO_COMPLETION)"
	install -D -m 644 systemd/sysusers.conf "$(TO_USER)"
	@for file in $(DOCS); do install -D -m 644 $$file "$(TO_DOCS)/$$file" || exit; done
	sed 's|/usr/bin/cleopatra|$(PREFIX)/bin/cleopatra|; s|/etc/cleopatra|$(SYSCONFDIR)/cleopatra|' \
		systemd/cleopatra.service | $(FROM_INPUT) "$(TO_UNIT)"
	sed -f systemd/template.sed "$(TO_UNIT)" | $(FROM_INPUT) "$(TO_TEMPLATE)"
	@if test -e "$(TO_CONFIG)"; then echo "Keeping $(TO_CONFIG)"; else \
		sed '0,/^#paths = .*/s||paths = $(DEBIAN_LOGS)|' conf/cleopatra.conf | \
			$(FROM_INPUT) "$(TO_CONFIG)"; \
	fi

uninstall:
	rm -f "$(TO_PROGRAM)" "$(TO_MANUAL)" "$(TO_COMPLETION)" "$(TO_USER)" "$(TO_UNIT)" "$(TO_TEMPLATE)"
	rm -rf "$(TO_DOCS)"

dist:
	@test -e .git || { echo "'make dist' packs a commit, so it needs a git checkout." >&2; exit 1; }
	@mkdir -p $(OUTPUT)
	git archive --prefix=cleopatra-$(VERSION)/ --output=$(OUTPUT)/cleopatra-$(VERSION).tar.gz HEAD

# debhelper packs what `make install` has put in root/.
STAGE = $(OUTPUT)/deb
deb:
	@command -v dh >/dev/null || { echo "debhelper is missing; 'make setup' installs it." >&2; exit 1; }
	@$(MAKE) VARIANT=hardened $(DEB_PROGRAM)
	rm -rf $(STAGE)
	@$(MAKE) VARIANT=hardened install PROGRAM=$(DEB_PROGRAM) DESTDIR=$(STAGE)/root PREFIX=/usr \
		SYSCONFDIR=/etc UNITDIR=/lib/systemd/system
	cp -R conf/debian $(STAGE)/debian
	printf 'cleopatra (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' \
		$(VERSION) $(VERSION) "$$(sed -n 's/^Maintainer: //p' conf/debian/control)" \
		"$$(date -R -d @$${SOURCE_DATE_EPOCH:-$$(date +%s)})" > $(STAGE)/debian/changelog
	cd $(STAGE) && env -u MAKEFLAGS -u DESTDIR CC="$(CC)" DEB_RULES_REQUIRES_ROOT=no \
		make -f debian/rules binary

distcheck:
	PYTHONPATH=tests/e2e $(PYTHON) -m pytest tests/dist --quiet
