# shellcheck shell=bash disable=SC2154 # the options are set by fuzz/overnight
# How libFuzzer and AFL++ are called.

# An input that takes longer, or needs more memory, is a finding.
HANG_SECONDS=10
LIMITS=("-timeout=$HANG_SECONDS" -rss_limit_mb=2560)
export UBSAN_OPTIONS=print_stacktrace=1

# binary ENGINE TARGET
binary() {
	echo "$builds/$1/fuzz/targets/$2"
}

# Becomes the command, which neither holds the lock nor outlives the driver.
become() {
	exec setpriv --pdeathsig TERM "$@" 9>&- </dev/null
}

# libfuzzer TARGET ARGUMENT...
libfuzzer() (
	become "$(binary libfuzzer "$1")" "${LIMITS[@]}" "${@:2}"
)

# fuzz_with_ENGINE TARGET WORK SECONDS [DICTIONARY]: these two replace the shell that calls them.
fuzz_with_libfuzzer() {
	mkdir "$2"/{new,crashes}
	# It stops in the second after its limit, and takes 0 for none.
	become "$(binary libfuzzer "$1")" "${LIMITS[@]}" -max_total_time=$(($3 - 1 ? $3 - 1 : 1)) \
		-print_final_stats=1 -reload=0 \
		-artifact_prefix="$2/crashes/" ${4:+"-dict=$4"} "$2/new" "$state/corpus/$1"
}

fuzz_with_afl() {
	# Leaks are left to the merge that follows.
	export ASAN_OPTIONS=abort_on_error=1:symbolize=0:detect_leaks=0:malloc_context_size=0
	export UBSAN_OPTIONS=abort_on_error=1:symbolize=0
	export AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_FAST_CAL=1
	export AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_HANG_TMOUT=${HANG_SECONDS}000
	become afl-fuzz -V "$3" -t 2000 -i "$state/corpus/$1" -o "$2" ${4:+-x "$4"} \
		-- "$(binary afl "$1")"
}

# runs_of WORK: nothing if the engine did not get as far as running.
runs_of() {
	sed -sn 's/^stat::number_of_executed_units: *//p; s/^execs_done *: *//p' \
		"$1/log" "$1"/*/fuzzer_stat[s] | tail -n 1
}

# merge TARGET WORK INTO FROM...: copies the inputs that add coverage. Those that fail go to WORK.
merge() {
	local folder folders=()
	for folder in "${@:4}"; do
		[ ! -d "$folder" ] || folders+=("$folder")
	done
	[ ${#folders[@]} -gt 0 ] || return 0
	mkdir -p "$2/crashes"
	libfuzzer "$1" -merge=1 -artifact_prefix="$2/crashes/" "$3" "${folders[@]}" \
		>"$state/logs/$1.merge" 2>&1 || $stopped || die "see $state/logs/$1.merge"
}

# edges_of TARGET: how many of the instrumented edges its corpus reaches.
edges_of() {
	libfuzzer "$1" -runs=0 -artifact_prefix="$state/logs/" "$state/corpus/$1" 2>&1 |
		sed -n 's/.*DONE *cov: \([0-9]*\).*/\1/p'
}
