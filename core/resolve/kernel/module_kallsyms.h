/* What kallsyms says of a module, and whether it speaks of the recorded load. */
#pragma once

#include "core/resolve/kernel/module_search.h"

/* Names the module by a copy of kallsyms. False, with the causes in the trail, if none will do. */
bool module_kallsyms_bind(struct module_search *search);

enum code_search {
	CODE_NOT_FOUND,
	CODE_OF_OTHER_BUILD, /* kallsyms lists other functions than the file has */
	CODE_FOUND,
};

/* Moves a binding to a file to where a kallsyms of the same load has all the file's functions. */
enum code_search module_kallsyms_find_code(struct module_search *search);
