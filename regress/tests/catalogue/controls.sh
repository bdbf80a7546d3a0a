#!/usr/bin/env bash
# A shipped baseline blames perf only where the scenario has a control that this perf passes.
# shellcheck source=regress/tests/support/common.sh
. "$SRCDIR/regress/tests/support/common.sh"

faults=$(cd "$SRCDIR" && awk '
	FILENAME ~ /\.scn$/ {
		name = FILENAME
		gsub(/.*\/|\.scn$/, "", name)
		exists[name] = 1
		if ($1 == "control")
			control[name] = $2
		next
	}
	/^#/ || NF < 3 { next }
	{ verdict[FILENAME, $1, $2] = $3 }
	END {
		for (key in verdict) {
			split(key, part, SUBSEP)
			name = part[2]
			sub(/\+.*/, "", name)
			if (!(name in exists))
				print part[1] ": there is no scenario " name
			else if (name != part[2] || part[3] != "script" || verdict[key] == "unsupported")
				continue
			else if (!(name in control))
				print part[1] ": " name " has no control"
			else if ((part[1], control[name], part[3]) in verdict)
				print part[1] ": " name " fails, and so does its control"
			else
				paired++
		}
		if (!paired)
			print "the baselines list no failure"
	}' fixtures/catalogue/*/*.scn regress/baselines/*.txt | sort)
same "$faults" ''
