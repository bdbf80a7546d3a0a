/* The search for a module's file: in the cache, at its recorded path, and under /lib/modules. */
#pragma once

#include "core/resolve/kernel/module_search.h"

/* Gives the binding the file's symbols. False if no file was taken. */
bool module_files_bind(struct module_search *module);
