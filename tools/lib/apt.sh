# shellcheck shell=bash
# An apt state of its own, which downloads for any suite and architecture and leaves the system's alone.

# apt_sources SUITE deb|deb-src
# Prints a sources.list, on the mirrors that the system gets Debian from.
apt_sources() {
	local codename uri release component
	local options='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
		'Identifier: Packages' | sort -u |
		while read -r uri release component; do
			if [[ $component == main && $uri != cdrom:* &&
				$release =~ ^($codename|stable|oldstable)(-security)?$ ]]; then
				# Backports have no security archive.
				[[ $1 != *-backports || ! ${BASH_REMATCH[2]} ]] || continue
				echo "$2 $options $uri $1${BASH_REMATCH[2]} main"
			fi
		done | sort -u
}

# apt_prepare SUITE [deb-src]
# Sets up apt in the current folder. The system's proxies and keys still apply; its hooks don't.
apt_prepare() {
	mkdir -p state/lists/partial cache/archives/partial empty
	touch state/status
	apt_sources "$1" "${2:-deb}" >sources.list
	[[ -s sources.list ]] || die "apt's sources name no Debian mirror to download from"
	cat >apt.conf <<-CONF
		#clear APT::Architectures;
		#clear APT::Update::Pre-Invoke;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
		APT::Architecture "$arch_debian";
		APT::Architectures { "$arch_debian"; };
		APT::Default-Release "";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::Cache::archives "$PWD/cache/archives";
		Dir::State "$PWD/state";
		Dir::State::status "$PWD/state/status";
		Dir::Cache "$PWD/cache";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Etc::sourcelist "$PWD/sources.list";
		Dir::Etc::sourceparts "$PWD/empty";
		Dir::Etc::preferences "$PWD/empty/none";
		Dir::Etc::preferencesparts "$PWD/empty";
	CONF
	apt-get -c apt.conf -qq -o APT::Update::Error-Mode=any update ||
		say "some package lists are missing, so the packages may not be the newest"
}
