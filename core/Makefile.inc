libcore_la_LIBADD = $(ELF_LIBS) $(COMPRESSION_LIBS) $(LIBIBERTY_LIBS)
libcore_la_SOURCES =

libcore_la_SOURCES += core/io/cursor.h
libcore_la_SOURCES += core/symrig.h
