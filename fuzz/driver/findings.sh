# shellcheck shell=bash disable=SC2154 # the options are set by fuzz/overnight
# From failing inputs to findings: findings/TARGET/CAUSE/{input,report}, one for each cause.

MINIMIZE_SECONDS=30
MOST_INPUTS_PER_SLICE=50

# cause_of REPORT: the kind of failure and our innermost three functions, as a file name.
cause_of() {
	LC_ALL=C awk '
		!kind && /REQUIRE failed/ { kind = "require" }
		!kind && /runtime error: / { kind = "undefined" }
		!kind && /ERROR: LeakSanitizer/ { kind = "leak" }
		!kind && /ERROR: AddressSanitizer: / { kind = after("AddressSanitizer: ") }
		!kind && /ERROR: libFuzzer: / { kind = after("libFuzzer: ") }
		# Where a hang or a slow leak is caught is chance.
		kind == "timeout" || kind == "out-of-memory" { exit }
		kind && $1 ~ /^#[0-9]/ && $3 == "in" && /\/(base|core|fixtures|fuzz|regress)\/.*\.[ch]:/ {
			stack = stack "-" $4
			if (++depth == 3)
				exit
		}
		depth && !NF { exit }
		END {
			cause = (kind ? kind : "unknown") stack
			gsub(/[^A-Za-z0-9_-]/, "_", cause)
			print substr(cause, 1, 200)
		}
		function after(label, words) {
			split(substr($0, index($0, label) + length(label)), words)
			return words[1]
		}' "$1"
}

# fails TARGET INPUT REPORT
fails() {
	! libfuzzer "$1" "$2" >"$3" 2>&1 && ! $stopped
}

# minimize TARGET FINDING WORK: a smaller input counts only if it has the same cause.
minimize() {
	local smaller=$3/smaller
	rm -f "$smaller"
	# libFuzzer limits the time of each step, but not their number.
	(become timeout $MINIMIZE_SECONDS "$(binary libfuzzer "$1")" "${LIMITS[@]}" \
		-minimize_crash=1 -max_total_time=2 -exact_artifact_path="$smaller" "$2/input") \
		>"$3/minimize" 2>&1 || true
	if [ -f "$smaller" ] && fails "$1" "$smaller" "$3/report" &&
		[ "$(cause_of "$3/report")" = "${2##*/}" ]; then
		mv "$smaller" "$2/input"
		mv "$3/report" "$2/report"
	fi
}

# triage TARGET WORK: makes a finding of each failing input there whose cause is new.
triage() {
	local input cause finding
	local inputs=("$2"/crashes/{crash,leak,oom,timeout}-* "$2"/default/{crashes,hangs}/id*)

	for input in "${inputs[@]:0:MOST_INPUTS_PER_SLICE}"; do
		if fails "$1" "$input" "$2/report"; then
			cause=$(cause_of "$2/report")
		elif $stopped || [[ $input == @(*/hangs/*|*/timeout-*) ]]; then
			continue # a busy machine, not a hang
		else
			cause=not-repeatable
			[ ! -f "$2/log" ] || tail -n 200 "$2/log" >"$2/report"
		fi
		finding=$state/findings/$1/$cause
		[ ! -d "$finding" ] || continue
		say "$1: new finding: $cause"
		mkdir -p "$2/finding" "$state/findings/$1"
		cp "$input" "$2/finding/input"
		mv "$2/report" "$2/finding/report"
		mv "$2/finding" "$finding"
		[[ $cause == @(timeout|not-repeatable) ]] || minimize "$1" "$finding" "$2"
	done
}

# A finding that no longer fails moves to fixed/.
recheck_findings() {
	local finding
	for finding in "$state/findings/$1"/*; do
		if fails "$1" "$finding/input" /dev/null || $stopped; then
			continue
		fi
		say "$1: no longer fails: ${finding##*/}"
		mkdir -p "$state/fixed/$1"
		rm -rf "$state/fixed/$1/${finding##*/}"
		mv "$finding" "$state/fixed/$1/"
	done
}

# "TARGET/CAUSE" for each.
open_findings() {
	local target finding
	for target in "${targets[@]}"; do
		for finding in "$state/findings/$target"/*; do
			echo "$target/${finding##*/}"
		done
	done
}
