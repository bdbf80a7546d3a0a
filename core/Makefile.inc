libcore_la_LIBADD = $(ELF_LIBS) $(COMPRESSION_LIBS) $(LIBIBERTY_LIBS)
libcore_la_SOURCES =

libcore_la_SOURCES += core/io/cursor.h
libcore_la_SOURCES += core/symrig.h
libcore_la_SOURCES += core/io/files.h
libcore_la_SOURCES += core/recording/record.h core/recording/recording.h
libcore_la_SOURCES += core/timeline/mapping.h core/timeline/timeline.h
