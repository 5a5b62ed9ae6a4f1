# shellcheck shell=bash
# Seeded, valid probes pass the verifier or are refused in plain words. Load it after helpers.
# XPROBE_TEST_SEED and XPROBE_TEST_ROUNDS ask for others, or more.
# shellcheck disable=SC2154 # helpers.bash sets variables

# random_probes_load program|kernel ROUNDS
random_probes_load() {
	local rounds=${XPROBE_TEST_ROUNDS:-$2} target=(--kernel) options answer file
	local loaded=0 failed=0
	[[ $1 == kernel ]] || target=(-x "$fixtures/tree")
	answer=$("$fixtures/tree")
	python3 -B "$checkout/tests/lib/random_probes.py" "${XPROBE_TEST_SEED:-1}" "$rounds" "$1"
	for file in probes-*; do
		read -ra options <"$file"
		if "$xprobe" -v -o trace "${options[@]:1}" "${target[@]}" --probes "$file" -- "$fixtures/tree" \
			>stdout 2>stderr && [[ $(<stdout) == "$answer" ]]; then
			((++loaded))
		elif ! grep -qE '^xprobe: .*(is too large for the kernel|division by zero)$' stderr; then
			cat "$file" stdout stderr >&2
			((++failed))
		fi
	done
	echo "# $loaded of $rounds files loaded" >&3
	((failed == 0)) || fail "$failed files were neither traced nor plainly refused" || return
	((loaded * 4 >= rounds * 3)) || fail "only $loaded of $rounds files loaded"
}
