# shellcheck shell=bash disable=SC2154 # the options are set by fuzz/overnight
# Shares the cores. Each pair of a target and an engine is due an equal part of the time, and gets
# it in slices; between slices the engines exchange their inputs through the corpus.

LONGEST_SLICE=600

declare -A spent=()   # by "TARGET/ENGINE": seconds, with those promised to running slices
declare -A running=() # by process id: "TARGET ENGINE WORK SECONDS STARTED"

read_ledger() {
	local target engine used
	for target in "${targets[@]}"; do
		for engine in "${engines[@]}"; do
			pairs+=("$target/$engine")
			spent[$target/$engine]=0
		done
	done
	while read -r target engine used _; do
		spent[$target/$engine]=$((spent[$target/$engine] + used))
	done <"$state/ledger"
}

# Starts a slice of the pair that has had least. False if none is due any more.
start_slice() {
	local pair least=${pairs[0]} target engine
	for pair in "${pairs[@]}"; do
		((spent[$pair] >= spent[$least])) || least=$pair
	done
	local length=$((share - spent[$least] < slice ? share - spent[$least] : slice))
	((length > 0)) || return 1

	IFS=/ read -r target engine <<<"$least"
	local work dictionary=$builds/libfuzzer/fuzz/seeds/$target.dict
	work=$(mktemp -d "$state/work/$target.XXXXXX")
	[ -f "$dictionary" ] || dictionary=
	"fuzz_with_$engine" "$target" "$work" "$length" "$dictionary" >"$work/log" 2>&1 &
	running[$!]="$target $engine ${work##*/} $length $SECONDS"
	spent[$least]=$((spent[$least] + length))
}

# finish_slice PID
finish_slice() {
	local target engine work length started runs
	read -r target engine work length started <<<"${running[$1]}"
	unset "running[$1]"
	work=$state/work/$work
	# An engine that was stopped, or libFuzzer at a failure, ends early.
	local used=$((SECONDS - started < length ? SECONDS - started + 1 : length))

	runs=$(runs_of "$work")
	cp "$work/log" "$state/logs/$target.$engine"
	if [ -z "$runs" ] && ! $stopped; then
		die "$engine did not run $target; see $state/logs/$target.$engine"
	fi
	spent[$target/$engine]=$((spent[$target/$engine] - length + used))
	echo "$target $engine $used ${runs:-0}" >>"$state/ledger"
	[ ! -t 2 ] || say "$target, $engine: ${runs:-0} runs in $used s"
	$stopped || collect "$target" "$work"
}

run_schedule() {
	local pairs=() pid
	read_ledger
	local share=$(((seconds * jobs + ${#pairs[@]} - 1) / ${#pairs[@]}))
	# Equal slices, in a number that fills every core to the end.
	local rounds=$(((share + LONGEST_SLICE - 1) / LONGEST_SLICE))
	while ((rounds * ${#pairs[@]} % jobs && share / rounds > 10 || rounds * ${#pairs[@]} < jobs)); do
		rounds=$((rounds + 1))
	done
	local slice=$(((share + rounds - 1) / rounds))
	local left=$((seconds - $(spent_in_all) / jobs))

	$stopped || say "fuzzing until about $(date -d "$left seconds" '+%F %R')"
	while ! $stopped; do
		while ((${#running[@]} < jobs)) && start_slice; do :; done
		[ ${#running[@]} -gt 0 ] || return 0
		sleep 0.2 || true
		for pid in "${!running[@]}"; do
			kill -0 "$pid" 2>/dev/null || finish_slice "$pid"
		done
	done
	for pid in "${!running[@]}"; do
		kill "$pid" 2>/dev/null || true
		wait "$pid" || true
		finish_slice "$pid"
	done
}
