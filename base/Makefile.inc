# What libsymrig may use: it reports a failed allocation, and never prints or exits.
libbase_la_SOURCES = base/cleanup.h base/macros.h
libbase_la_SOURCES += base/arena.c base/arena.h
libbase_la_SOURCES += base/buffer.c base/buffer.h
libbase_la_SOURCES += base/error.c base/error.h
libbase_la_SOURCES += base/lines.c base/lines.h
libbase_la_SOURCES += base/table.c base/table.h
libbase_la_SOURCES += base/vector.c base/vector.h

# What only the programs may use.
libtools_la_SOURCES = base/tools/random.h
libtools_la_SOURCES += base/tools/alloc.c base/tools/alloc.h
libtools_la_SOURCES += base/tools/disk.c base/tools/disk.h
libtools_la_SOURCES += base/tools/escape.c base/tools/escape.h
