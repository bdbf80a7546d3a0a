/* What kallsyms says of a module, and whether it speaks of the recorded load. */
#pragma once

#include "core/resolve/kernel/module_search.h"

/* Names the module by a copy of kallsyms. False, with the causes in the trail, if none will do. */
bool module_kallsyms_bind(struct module_search *search);
/*
 * Moves a binding to a file onto the module's code. Old writers began an s390 module's mapping at
 * its base, in front of the GOT. Nothing in the file says how far the code is from there, but a
 * kallsyms of the same load does.
 */
void module_kallsyms_find_code(struct module_search *search);
