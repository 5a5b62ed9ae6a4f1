# shellcheck shell=bash
# Asks the xprobe that was just built what this machine can trace.

# Prints the first of the given lines of `xprobe --check` that doesn't say yes.
host_lacks() {
	local report feature

	# It fails when something is missing, which is an answer too.
	report=$("$checkout/build/xprobe" --check 2>/dev/null) || true
	for feature; do
		if ! grep -Eq "^$feature +yes" <<<"$report"; then
			echo "$feature"
			return
		fi
	done
}
