# shellcheck shell=bash disable=SC2154 # the options are set by fuzz/overnight
# The state folder. Every change to it is one rename or one appended line, so a kill at any moment
# leaves something that the next run can go on from.

STATE_VERSION="symrig fuzz state 1"

open_state() {
	mkdir -p "$state" || die "cannot create $state"
	if [ -e "$state/version" ]; then
		[ "$(<"$state/version")" = "$STATE_VERSION" ] ||
			die "$state/version is not '$STATE_VERSION'; choose another --state"
	elif [ -n "$(ls -A "$state")" ]; then
		die "$state holds other files; choose another --state"
	else
		echo "$STATE_VERSION" >"$state/version"
	fi
	exec 9<"$state/version"
	# The fuzzers of a run that was just killed hold the lock until they have ended.
	flock -w 5 9 || die "another run is using $state"
	mkdir -p "$state"/{corpus,findings,logs,work}
}

# The plan is there until its run ends. The ledger has "TARGET ENGINE SECONDS RUNS" for each slice.
begin_or_resume() {
	local plan="$seconds s, $jobs jobs, ${engines[*]}: ${targets[*]}"
	if [ -f "$state/plan" ] && [ "$(<"$state/plan")" = "$plan" ]; then
		say "resuming after $(spent_in_all) of $((seconds * jobs)) core-seconds"
		return
	fi
	: >"$state/ledger"
	echo "$plan" >"$state/plan"
}

spent_in_all() {
	awk '{ sum += $3 } END { print sum + 0 }' "$state/ledger"
}

# Boils the corpus, the seeds and what a killed run left behind down to a new corpus.
prepare_target() {
	local target=$1 corpus=$state/corpus/$1 work
	local fresh=$state/work/$1.merge

	recheck_findings "$target"
	mkdir -p "$corpus" "$fresh"/{new,crashes}
	for work in "$state/work/$target".*; do
		[ "$work" = "$fresh" ] || collect "$target" "$work"
	done
	merge "$target" "$fresh" "$fresh/new" "$corpus" \
		"$builds/libfuzzer/fuzz/seeds/$target" "$top/fuzz/findings/$target"
	$stopped && return
	# AFL++ needs something to start from.
	[ -n "$(ls -A "$fresh/new")" ] || echo >"$fresh/new/empty"
	mv "$corpus" "$(mktemp -d "$fresh/old.XXXXXX")"
	mv "$fresh/new" "$corpus"
	triage "$target" "$fresh"
	$stopped || rm -rf "$fresh"
}

# collect TARGET WORK: keeps what one slice found, and removes its folder.
collect() {
	merge "$1" "$2" "$state/corpus/$1" "$2/new" "$2/default/queue"
	triage "$1" "$2"
	$stopped || rm -rf "$2"
}
