# shellcheck shell=bash
# Sourced after common.sh by the tests that score subjects.

# scenario NAME [LINE]...: writes NAME.scn, with two samples in one program, and more lines.
scenario() {
	local name=$1
	shift
	printf '%s\n' 'scenario 1' "title The scenario $name" 'program app' 'func main' 'func work' \
		'exec app' 'record' 'sample work+0x10' 'sample main+0x4' 'provide file app' "$@" >"$name.scn"
}

# stand_in NAME TEXT: writes the shell script NAME.
stand_in() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

# altered SED-SCRIPT: prints a cmd: subject that gives builtin's answers, edited.
altered() {
	echo "cmd:'$SYMRIG' resolve --data-addresses \"\$@\" | sed '$1'"
}

# verdicts ARGUMENT...: runs `symrig run` and prints the verdicts on one line.
verdicts() {
	{ "$SYMRIG" run --format json "$@" || [ $? = 1 ]; } | jq -r '[.results[].verdict] | join(" ")'
}

# perf_at 5.10|6.1|6.12|newest: prints the path of a perf that ci/get-perf has set up, or fails.
perf_at() {
	local path=${XDG_CACHE_HOME:-$HOME/.cache}/symrig/perf/$1/perf
	if [ -x "$path" ]; then
		echo "$path"
	else
		[[ $(perf --version 2>/dev/null) = "perf version $1."* ]] && command -v perf
	fi
}

need_perf() {
	perf --version >/dev/null 2>&1 || skip "no perf runs here"
}

has_sandbox() {
	bwrap --dev-bind / / --tmpfs /proc true 2>/dev/null
}
