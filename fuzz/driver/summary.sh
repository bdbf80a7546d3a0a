# shellcheck shell=bash disable=SC2154 # the options are set by fuzz/overnight
# The page that a run ends with.

MOST_FINDINGS_SHOWN=10

# A line for each engine that ran the target. The corpus and its coverage are shared.
print_target() {
	local inputs=("$state/corpus/$1"/*) edges
	edges=$(edges_of "$1") || true
	awk -v target="$1" -v engines="${engines[*]}" -v inputs=${#inputs[@]} -v edges="${edges:--}" '
		$1 == target { seconds[$2] += $3; runs[$2] += $4 }
		END {
			count = split(engines, names)
			for (i = 1; i <= count; i++) {
				engine = names[i]
				printf "%-10s %-10s %8d %12.0f %8d", target, engine, seconds[engine],
					runs[engine], seconds[engine] ? runs[engine] / seconds[engine] : 0
				printf i == 1 ? " %7s %7s\n" : "\n", inputs, edges
			}
		}' "$state/ledger"
}

print_findings() {
	local findings finding
	mapfile -t findings < <(open_findings)
	echo "Findings: ${#findings[@]}"
	for finding in "${findings[@]:0:MOST_FINDINGS_SHOWN}"; do
		echo
		echo "$finding ($(wc -c <"$state/findings/$finding/input") bytes)"
		printf '  %q %s %q\n' "$(binary libfuzzer "${finding%/*}")" "${LIMITS[0]}" \
			"$state/findings/$finding/input"
	done
	[ ${#findings[@]} -le $MOST_FINDINGS_SHOWN ] || echo "The others are in $state/findings."
}

write_summary() {
	local target
	{
		echo "symrig fuzzing, $(date '+%F %R'): $(spent_in_all) core-seconds"
		! $stopped || echo "Stopped early. The same command resumes it."
		echo
		printf '%-10s %-10s %8s %12s %8s %7s %7s\n' target engine seconds runs runs/s corpus edges
		for target in "${targets[@]}"; do
			print_target "$target"
		done
		echo
		print_findings
	} >"$state/summary.new"
	mv "$state/summary.new" "$state/summary.txt"
}
