libregress_la_LIBADD = $(JANSSON_LIBS)
libregress_la_SOURCES =

libregress_la_SOURCES += regress/commands/command.c regress/commands/command.h
libregress_la_SOURCES += regress/commands/progress.c regress/commands/progress.h
libregress_la_SOURCES += regress/process/child.c regress/process/child.h
libregress_la_SOURCES += regress/process/interrupt.c regress/process/interrupt.h
libregress_la_SOURCES += regress/process/parallel.c regress/process/parallel.h
libregress_la_SOURCES += regress/process/paths.c regress/process/paths.h
libregress_la_SOURCES += regress/process/words.c regress/process/words.h
libregress_la_SOURCES += regress/commands/recording_options.c regress/commands/recording_options.h
libregress_la_SOURCES += regress/commands/resolve.c regress/output/format.h regress/output/digits.h
libregress_la_SOURCES += regress/output/rows.c regress/output/folded.c regress/output/summary.c
libregress_la_SOURCES += regress/commands/explain.c regress/output/explanation.c regress/output/explanation.h
