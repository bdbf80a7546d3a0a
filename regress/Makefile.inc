libregress_la_LIBADD = $(JANSSON_LIBS)
libregress_la_SOURCES =

libregress_la_SOURCES += regress/commands/command.c regress/commands/command.h
libregress_la_SOURCES += regress/commands/progress.c regress/commands/progress.h
