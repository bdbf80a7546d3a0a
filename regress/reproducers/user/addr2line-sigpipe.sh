#!/usr/bin/env bash
# Where binutils is not installed, asking for source lines kills perf. cmd_addr2line_configure
# (util/addr2line.c) ignores SIGPIPE only once addr2line has answered, and writes to a dead one again.
# shellcheck source=regress/reproducers/user/stacks.sh
. "$(dirname "$0")/stacks.sh"

gcc -O2 -g -o app main.c spin.c
record ./app
printf '[addr2line]\nstyle = addr2line\n' >config

# ending_with PATH: it is a race, though one that perf nearly always loses.
ending_with() {
	for _ in {1..20}; do
		PATH=$1 PERF_CONFIG=config "$PERF" script -i perf.data -F ip,sym,srcline &>/dev/null ||
			{ echo "status $?" && return; }
	done
	echo success
}

control "with addr2line" success "$(ending_with "$PATH")"
check "without addr2line" success "$(ending_with /nonexistent)"
