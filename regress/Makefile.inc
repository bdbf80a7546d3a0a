libregress_la_LIBADD = $(JANSSON_LIBS)
libregress_la_SOURCES =

libregress_la_SOURCES += regress/commands/command.c regress/commands/command.h
libregress_la_SOURCES += regress/commands/progress.c regress/commands/progress.h
libregress_la_SOURCES += regress/process/child.c regress/process/child.h
libregress_la_SOURCES += regress/process/deadline.c regress/process/deadline.h
libregress_la_SOURCES += regress/process/interrupt.c regress/process/interrupt.h
libregress_la_SOURCES += regress/process/parallel.c regress/process/parallel.h
libregress_la_SOURCES += regress/process/paths.c regress/process/paths.h
libregress_la_SOURCES += regress/process/words.c regress/process/words.h
libregress_la_SOURCES += regress/commands/recording_options.c regress/commands/recording_options.h
libregress_la_SOURCES += regress/commands/resolve.c regress/output/format.h regress/output/digits.h
libregress_la_SOURCES += regress/output/relay.c regress/output/relay.h
libregress_la_SOURCES += regress/output/rows.c regress/output/folded.c regress/output/summary.c
libregress_la_SOURCES += regress/output/texts.c regress/output/texts.h
libregress_la_SOURCES += regress/commands/explain.c regress/output/explanation.c regress/output/explanation.h
libregress_la_SOURCES += regress/commands/diff.c
libregress_la_SOURCES += regress/commands/gen.c
libregress_la_SOURCES += regress/commands/list.c
libregress_la_SOURCES += regress/commands/run.c
libregress_la_SOURCES += regress/commands/selection.c regress/commands/selection.h
libregress_la_SOURCES += regress/reports/describe.c regress/reports/describe.h
libregress_la_SOURCES += regress/reports/diff_report.c regress/reports/diff_report.h
libregress_la_SOURCES += regress/reports/grid.c regress/reports/grid.h
libregress_la_SOURCES += regress/reports/html.c
libregress_la_SOURCES += regress/reports/json.c
libregress_la_SOURCES += regress/reports/json_values.c regress/reports/json_values.h
libregress_la_SOURCES += regress/reports/junit.c
libregress_la_SOURCES += regress/reports/markdown.c
libregress_la_SOURCES += regress/reports/picture.c regress/reports/picture.h
libregress_la_SOURCES += regress/reports/report.h
libregress_la_SOURCES += regress/reports/tap.c
libregress_la_SOURCES += regress/reports/text.c
libregress_la_SOURCES += regress/scoring/baseline.c regress/scoring/baseline.h
libregress_la_SOURCES += regress/scoring/differences.c regress/scoring/differences.h
libregress_la_SOURCES += regress/scoring/fill.c
libregress_la_SOURCES += regress/scoring/judge.c regress/scoring/judge.h
libregress_la_SOURCES += regress/scoring/listings.c
libregress_la_SOURCES += regress/scoring/matching.c regress/scoring/matching.h
libregress_la_SOURCES += regress/scoring/frame_key.h regress/scoring/keep.h
libregress_la_SOURCES += regress/scoring/matrix.c regress/scoring/matrix.h
libregress_la_SOURCES += regress/scoring/samples.c
libregress_la_SOURCES += regress/scoring/totals.c
libregress_la_SOURCES += regress/scoring/trial.c regress/scoring/trial.h
libregress_la_SOURCES += regress/scoring/verdict.c regress/scoring/verdict.h
libregress_la_SOURCES += regress/subjects/answers.c regress/subjects/answers.h
libregress_la_SOURCES += regress/subjects/builtin.c regress/subjects/builtin.h
libregress_la_SOURCES += regress/subjects/driver.h
libregress_la_SOURCES += regress/subjects/export.c regress/subjects/export.h
libregress_la_SOURCES += regress/subjects/external.c
libregress_la_SOURCES += regress/subjects/launch.c regress/subjects/launch.h
libregress_la_SOURCES += regress/subjects/output.c regress/subjects/output.h
libregress_la_SOURCES += regress/subjects/perf/annotate.c
libregress_la_SOURCES += regress/subjects/perf/call.c regress/subjects/perf/call.h
libregress_la_SOURCES += regress/subjects/perf/perf.c
libregress_la_SOURCES += regress/subjects/perf/report.c
libregress_la_SOURCES += regress/subjects/perf/script.c
libregress_la_SOURCES += regress/subjects/perf/views.h
libregress_la_SOURCES += regress/subjects/protocol.c regress/subjects/protocol.h
libregress_la_SOURCES += regress/subjects/sandbox.c regress/subjects/sandbox.h
libregress_la_SOURCES += regress/subjects/subject.c regress/subjects/subject.h

EXTRA_DIST += regress/adapters regress/baselines
libregress_la_SOURCES += regress/commands/spool.c regress/commands/spool.h
libregress_la_SOURCES += regress/reduce/reducer.c regress/reduce/reducer.h
libregress_la_SOURCES += regress/reduce/oracle.c regress/reduce/oracle.h
libregress_la_SOURCES += regress/reduce/passes.c regress/reduce/passes.h
libregress_la_SOURCES += regress/reduce/edits.c regress/reduce/edits.h
libregress_la_SOURCES += regress/reduce/names.c regress/reduce/names.h
libregress_la_SOURCES += regress/reduce/anonymize.c regress/reduce/anonymize.h
libregress_la_SOURCES += regress/reduce/outside_test.c regress/reduce/outside_test.h
libregress_la_SOURCES += regress/reduce/present.c regress/reduce/present.h

# MUTANTS selects some by name or family. MUTANT_CHECK and MUTANT_JOBS reach the script as they are.
EXTRA_DIST += regress/mutants
.PHONY: check-mutants
check-mutants: export MUTANT_COMPILE = $(COMPILE)
check-mutants: export MUTANT_LINK = $(LIBTOOL) --quiet --tag=CC --mode=link $(CCLD) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS)
check-mutants: export MUTANT_INPUTS = $(symrig_OBJECTS) $(symrig_LDADD) $(LIBS)
check-mutants: symrig$(EXEEXT)
	@$(srcdir)/regress/mutants/run $(MUTANTS)

EXTRA_DIST += regress/bench/run regress/bench/machine.awk
.PHONY: bench
bench: symrig$(EXEEXT)
	@PERF='$(PERF)' $(srcdir)/regress/bench/run .
libregress_la_SOURCES += regress/reduce/bug_report.c regress/reduce/bug_report.h
libregress_la_SOURCES += regress/reduce/retell.c regress/reduce/retell.h
libregress_la_SOURCES += regress/reduce/symptom.c regress/reduce/symptom.h
libregress_la_SOURCES += regress/reduce/fallback.c regress/reduce/fallback.h
libregress_la_SOURCES += regress/reduce/trim.c regress/reduce/trim.h
libregress_la_SOURCES += regress/reduce/capture/draft.c regress/reduce/capture/draft.h
libregress_la_SOURCES += regress/reduce/capture/outline.c regress/reduce/capture/outline.h
libregress_la_SOURCES += regress/reduce/capture/listing.c regress/reduce/capture/listing.h
libregress_la_SOURCES += regress/reduce/capture/modules.c regress/reduce/capture/modules.h
libregress_la_SOURCES += regress/reduce/capture/programs.c regress/reduce/capture/programs.h
libregress_la_SOURCES += regress/reduce/capture/capture.c regress/reduce/capture/capture.h
libregress_la_SOURCES += regress/reduce/capture/survey.c regress/reduce/capture/survey.h
libregress_la_SOURCES += regress/reduce/capture/outline_elf.c regress/reduce/capture/copies.c
libregress_la_SOURCES += regress/reduce/capture/objects.c regress/reduce/capture/teller.h
libregress_la_SOURCES += regress/reduce/capture/kernel.c regress/reduce/capture/user.c
libregress_la_SOURCES += regress/commands/reduce.c regress/reduce/trouble.h
libregress_la_SOURCES += regress/reduce/witness.c regress/reduce/witness.h
libregress_la_SOURCES += regress/reduce/control.c regress/reduce/control.h
libregress_la_SOURCES += regress/reduce/cures.c regress/reduce/cures.h
libregress_la_SOURCES += regress/reduce/outputs.c regress/reduce/outputs.h
libregress_la_SOURCES += regress/reduce/renaming.c regress/reduce/capture/container.c
