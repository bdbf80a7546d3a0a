#!/bin/sh
# An example of a cmd: subject, to copy for another resolver. It hands the bundle to a tool with
# options and output of its own (here perf script), and prints the table that symrig reads.
#
#	symrig run --subject cmd:regress/adapters/perf-script.sh
set -eu

# Each of these variables is set only if the bundle has such a file.
set -- script -i "$SYMRIG_INPUT" --fields time,ip,sym,symoff --ns --hide-call-graph
[ -z "${SYMRIG_BUILDID_DIR-}" ] || set -- --buildid-dir "$SYMRIG_BUILDID_DIR" "$@"
[ -z "${SYMRIG_SYMFS-}" ] || set -- "$@" --symfs "$SYMRIG_SYMFS"
[ -z "${SYMRIG_KALLSYMS-}" ] || set -- "$@" --kallsyms "$SYMRIG_KALLSYMS"
[ "$SYMRIG_DEMANGLE" = 1 ] || set -- "$@" --no-demangle
if [ -n "${SYMRIG_VMLINUX-}" ]; then
	# perf wants the same path to lead to the file from here and from the symfs.
	cd "$HOME"
	set -- "$@" --vmlinux "${SYMRIG_VMLINUX#"$HOME"/}"
fi

# 77 tells symrig that the tool can't read this kind of recording. The shell's codes for a tool
# that did not start, or died of a signal, must get through.
samples=$(perf "$@") || exit $(($? >= 126 && $? < 160 ? $? : 77))

# From "  12.000000345:  ffffffff81000110 do_work+0x10"
printf 'time\tip\tsymbol\toffset\n'
printf '%s\n' "$samples" | sed -E '
	s/\\/\\\\/g
	s/\t/\\t/g
	s/^ *([0-9]+)\.([0-9]{9}): +([0-9a-f]+) /\1\2\t\3\t/
	s/\t\[unknown\]$/&\t-/
	s/\+(0x[0-9a-f]+)$/\t\1/'
