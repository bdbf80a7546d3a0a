libhunt_la_SOURCES =
