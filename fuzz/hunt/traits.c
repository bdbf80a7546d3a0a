/* Describes a failure: where it is, and what is unusual about its scenario. */
#include <ctype.h>
#include <signal.h>

#include "base/tools/alloc.h"
#include "fixtures/model/world/body.h"
#include "fixtures/model/world/machines.h"
#include "fuzz/hunt/signature.h"

uint64_t fact_of(const char *kind, const char *what)
{
	return hash_bytes(kind, strlen(kind)) * 31 + hash_bytes(what, strlen(what));
}

static void put(fact_set *set, const char *kind, const char *what)
{
	if (!has_fact(set, fact_of(kind, what)))
		vector_add(set, fact_of(kind, what));
}

static void add_circumstance(struct signature *signature, const char *kind, const char *what)
{
	put(&signature->ingredients, kind, what);
}

static void add_condition(struct signature *signature, const char *kind, const char *what)
{
	put(&signature->conditions, kind, what);
	put(&signature->ingredients, kind, what);
}

static void add_trait(struct signature *signature, const char *kind, const char *what)
{
	put(&signature->traits, kind, what);
	put(&signature->ingredients, kind, what);
}

static void add_general_trait(struct signature *signature, const char *kind, const char *what)
{
	put(&signature->general_traits, kind, what);
	add_trait(signature, kind, what);
}

static const char *alike_for_readers(const char *choice)
{
	if (text_is(choice, "old-total"))
		return "total";
	return text_is(choice, "mold") ? "lld" : text_is(choice, "gz") ? "xz" : choice;
}

static void add_setting(struct signature *signature, enum keyword keyword,
			const struct setting *setting)
{
	enum option_id id = setting->rule->id;
	const char *name = setting->rule->name;
	const char *value = setting->rule->type == VALUE_CHOICE ? setting->text : "";

	/* Any one of the last three gives a function its DWARF. */
	if (setting->rule->is_incidental || setting->rule->is_claim || id == OPTION_CRT ||
	    id == OPTION_EXPECT || id == OPTION_LOADED_SIZE || id == OPTION_DWARF ||
	    id == OPTION_FILE || id == OPTION_LINE)
		return;
	if (id == OPTION_DEBUGLINK || id == OPTION_MINIDEBUGINFO)
		add_trait(signature, "strip", "");
	if (keyword == KEYWORD_SHDR && id == OPTION_COMPRESS)
		add_trait(signature, "table", "compressed");
	else if (id == OPTION_ENDIAN)
		add_trait(signature, "machine", "big-endian");
	else if (id == OPTION_DEMANGLED)
		add_general_trait(signature, "name", "mangled");
	else if (id == OPTION_STACK)
		add_trait(signature, name, "");
	else if (id == OPTION_INODE || id == OPTION_GENERATION)
		add_trait(signature, "another", "version");
	else if (keyword != KEYWORD_PROVIDE && keyword != KEYWORD_FRAME &&
		 (id == OPTION_FIXED || id == OPTION_BASE))
		add_trait(signature, "linked at", "an address");
	else if (keyword == KEYWORD_RECORD || keyword == KEYWORD_EVENT || id == OPTION_LATE ||
		 id == OPTION_OFF_CPU || id == OPTION_COMPRESS_DEBUG)
		add_general_trait(signature, name, alike_for_readers(value));
	else
		add_trait(signature, name, alike_for_readers(value));
}

/* A reduction leaves a name as it is only if the failure needs it. */
static void add_name(struct signature *signature, const char *name)
{
	if (starts_with(name, "_Z") || starts_with(name, "_R"))
		add_general_trait(signature, "name", "mangled");
	else if (name[0] == 'R' && isupper((uint8_t)name[1]))
		add_trait(signature, "name", "like Rust's");
	else if (starts_with(name, ".L") || starts_with(name, "L0\1"))
		add_trait(signature, "name", "the assembler's");
}

/* Whatever the model has no fact for goes by its spelling. */
static void add_statements(struct signature *signature, const struct scenario *scenario)
{
	vector_each(statement, &scenario->statements) {
		if (statement->keyword == KEYWORD_UNREGISTER)
			add_trait(signature, "unlisted", "");
		else if (is_one_of(grammar[statement->keyword].name, "elf|shdr|sym|MMAP2|SAMPLE"))
			add_trait(signature, "form", "exact");
		else if (!grammar[statement->keyword].is_usual &&
			 statement->keyword != KEYWORD_SRCLINE)
			add_trait(signature, grammar[statement->keyword].name, "");
		if (statement->words.count)
			add_name(signature, statement->words.items->text);
		vector_each(setting, &statement->settings)
			add_setting(signature, statement->keyword, setting);
	}
}

static bool are_versions(const struct image *a, const struct image *b)
{
	if (a->kind != b->kind)
		return false;
	if (a->kind == IMAGE_MODULE)
		return text_is(a->module_name, b->module_name);
	return a->kind == IMAGE_KERNEL || a->kind == IMAGE_VDSO || text_is(a->path, b->path);
}

static bool has_other_version(const struct world *world, const struct image *image)
{
	vector_each(other, &world->images)
		if (*other != image && are_versions(*other, image))
			return true;
	return false;
}

static void add_files(struct signature *signature, const struct world *world)
{
	vector_each(image, &world->images)
		if (has_other_version(world, *image))
			add_trait(signature, "another", "version");
	vector_each(each, &world->files) {
		const struct provided_file *file = *each;

		if (file->role != FILE_IN_CACHE)
			continue;
		/* Only one version can be at a path, and a vdso has none. */
		if (file->owner->kind == IMAGE_VDSO || has_other_version(world, file->owner))
			add_circumstance(signature, "file", "cached");
		else
			add_trait(signature, "file", "cached");
	}
}

/* A reboot and a reload are two ways to the same stale listing. */
static void add_changes(struct signature *signature, const struct kernel_state *recorded,
			const struct kernel_state *listed)
{
	if (listed->slide != recorded->slide)
		add_trait(signature, "kernel", "moved");
	vector_each(module, &recorded->modules) {
		const char *change = "gone";

		vector_each(other, &listed->modules)
			if (are_versions((*module)->image, (*other)->image))
				change = (*other)->base == (*module)->base ? NULL : "moved";
		if (change)
			add_trait(signature, "module", change);
	}
}

static bool covers(const struct inserted_module *module, uint64_t address)
{
	return module->is_recorded && address - module->recorded_start < module->recorded_size;
}

static void add_overlaps(struct signature *signature, const struct world *world)
{
	vector_each(module, &world->recorded_kernel.modules) {
		vector_each(other, &world->recorded_kernel.modules)
			if (other != module && covers(*module, (*other)->base))
				add_general_trait(signature, "module covers", "module");
		table_each(entry, &world->generated_by_name)
			if (covers(*module, ((const struct generated_code *)entry->value)->start))
				add_general_trait(signature, "module covers", "generated code");
	}
}

static void add_source(struct signature *signature, bool is_at_hand, const char *source)
{
	if (!is_at_hand)
		return;
	add_condition(signature, "source", source);
	signature->source = source;
}

static void add_sources(struct signature *signature, const struct world *world)
{
	bool has_debug_file = false, has_jitdump = false, has_kcore = false;

	vector_each(file, &world->files)
		has_debug_file |= (*file)->is_debug;
	vector_each(listing, &world->jit_listings)
		has_jitdump |= listing->is_jitdump;
	vector_each(snapshot, &world->snapshots) {
		has_kcore |= snapshot->has_kcore;
		add_changes(signature, &world->recorded_kernel, &snapshot->kernel);
	}
	add_source(signature, has_debug_file, "debug file");
	add_source(signature, has_jitdump, "jitdump");
	add_source(signature, world->snapshots.count, "kallsyms");
	add_source(signature, has_kcore, "kcore");
}

static bool overlaps_another(const struct image_symbol *symbol)
{
	vector_each(each, &symbol->image->symbols) {
		const struct image_symbol *other = *each;

		if (other->kind == SYMBOL_LABEL &&
		    other->place - symbol->place - 1 < symbol->size - 1)
			return true;
		if (other->kind == SYMBOL_FUNCTION && other->place != symbol->place &&
		    other->place < symbol->place + symbol->size &&
		    symbol->place < other->place + other->size)
			return true;
	}
	return false;
}

/* The path of a deleted file leads to no copy of it. */
static bool has_debug_file_alone(const struct world *world, const struct location *location)
{
	bool has_debug_file = false,
	     is_deleted = location->mapping && location->mapping->is_deleted;

	vector_each(file, &world->files) {
		if ((*file)->owner != location->image)
			continue;
		if (!(*file)->is_debug && (!is_deleted || (*file)->role == FILE_IN_CACHE))
			return false;
		has_debug_file |= (*file)->is_debug;
	}
	return has_debug_file;
}

/* Whether its address is at another distance from its offset than that of .text is. */
static bool is_shifted(const struct image *image, const struct section *section)
{
	vector_each(text, &image->sections)
		if (text_is((*text)->name, ".text"))
			return (*text)->address - (*text)->offset !=
			       section->address - section->offset;
	return true;
}

static void add_module(struct signature *signature, const struct image *image,
		       const struct section *section)
{
	const struct body *first = image_body_at(image, 0);

	if (section->address)
		add_trait(signature, "section", "has an address");
	vector_each(other, &image->sections)
		if (text_is((*other)->name, ".plt") && (*other)->place < section->place)
			add_trait(signature, "section", "follows stubs");
	for (size_t i = 0; first && i < first->inlines.count; i++)
		if (!first->inlines.items[i]->at)
			add_trait(signature, "inlined", "at address 0");
}

static void add_place(struct signature *signature, const struct world *world,
		      const struct location *location)
{
	const struct image *image = location->image;
	const struct section *section = image_section_at(image, location->place);
	const struct image_symbol *symbol =
		image_symbol_at(image, location->place, location->id.role == FRAME_DATA);

	if (image->kind == IMAGE_KERNEL && location->place >= image->text_end)
		add_trait(signature, "outside", "the kernel's map");
	else if (section && section->kind == SECTION_CODE && !text_is(section->name, ".text"))
		add_trait(signature, "outside", ".text");
	if (image->kind >= IMAGE_PROGRAM && section && section_is_code(section) &&
	    is_shifted(image, section)) {
		add_trait(signature, "outside", ".text");
		add_trait(signature, "segment", "shifted");
	}
	if (image->kind == IMAGE_MODULE && section)
		add_module(signature, image, section);
	if (symbol && overlaps_another(symbol))
		add_trait(signature, "function", "overlaps");
	if (has_debug_file_alone(world, location))
		add_trait(signature, "debug file", "alone");
}

/* What is unusual about the function whose name was given in place of the right one. */
static void add_intruder(struct signature *signature, const struct world *world, const char *name)
{
	const struct image_symbol *symbol = table_get_text(&world->symbols_by_name, name);

	if (!symbol || !symbol->statement || !symbol->section ||
	    symbol->section->kind != SECTION_CODE)
		return;
	if (symbol->is_sizeless || symbol->kind == SYMBOL_LABEL)
		add_trait(signature, "sizeless", "");
	if (!text_is(symbol->section->name, ".text"))
		add_trait(signature, "outside", ".text");
}

static bool has_kernel_map_from_0(const struct world *world)
{
	const struct statement *record = world->recording.statement;

	return record && (text_is(statement_text(record, OPTION_RESTRICTED_MAP, ""), "zeroed") ||
			  statement_number(record, OPTION_KERNEL_START, 1) == 0);
}

/* The maps of kcore, of another boot's kallsyms, or of a hidden kernel, may leave no gap for it. */
static void add_registered(struct signature *signature, const struct world *world)
{
	const struct statement *record = world->recording.statement;

	if (text_is(signature->source, "kcore") ||
	    has_fact(&signature->traits, fact_of("kernel", "moved")) ||
	    has_fact(&signature->traits, fact_of("module", "moved")) ||
	    (record && text_is(statement_text(record, OPTION_RESTRICTED_MAP, ""), "zeroed")))
		add_general_trait(signature, "generated code", "in another map");
}

static void add_compiled(struct signature *signature, const struct location *location)
{
	vector_each(code, &location->process->compiled)
		vector_each(other, &location->process->compiled)
			if (code != other && (*other)->start - (*code)->start < (*code)->size)
				add_trait(signature, "function", "overlaps");
}

/* A reader that loads kallsyms for the kernel proper may have none yet for such a module. */
static bool is_module_first(const struct world *world, const struct location *location)
{
	if (!location->module || !world->snapshots.count)
		return false;
	vector_each(file, &world->files)
		if ((*file)->owner == location->image)
			return false;
	vector_each(sample, &world->samples)
		if (sample->frames->mode == MODE_KERNEL && !sample->frames->generated)
			return sample->frames->module;
	return true;
}

static bool has_vmlinux(const struct world *world)
{
	vector_each(file, &world->files)
		if ((*file)->owner->kind == IMAGE_KERNEL)
			return true;
	return false;
}

static void add_frame(struct signature *signature, const struct world *world,
		      const struct location *location, const struct finding *finding)
{
	bool is_foreign = world->arch != arch_named("x86-64");

	if (location->image)
		add_place(signature, world, location);
	if (location->is_left_by_exec)
		add_general_trait(signature, "address", "left by an exec");
	if (finding->actual_symbol && finding->fault == FAULT_OTHER_NAME)
		add_intruder(signature, world, finding->actual_symbol);
	if (location->mode == MODE_KERNEL &&
	    (location->generated ||
	     table_get_text(&world->generated_by_name, finding->actual_symbol ?: "")))
		add_registered(signature, world);
	else if (location->generated && location->process)
		add_compiled(signature, location);
	if (finding->fault == FAULT_NO_NAME && is_module_first(world, location))
		add_condition(signature, "module", "comes first");
	if (location->module && world->snapshots.count && has_vmlinux(world))
		add_trait(signature, "vmlinux", "beside kallsyms");
	vector_each(guest, &world->guests)
		if (!location->guest &&
		    range_map_at(&(*guest)->apart.kernel.modules_at, location->address))
			add_general_trait(signature, "guest", "has a module there");
	/* Only on x86-64 does the first bit of an address always tell. */
	if (frame_is_branch_end(location->id) && location->mode == MODE_KERNEL && is_foreign)
		add_trait(signature, "branch", "in the kernel of another machine");
	/* A module's DWARF makes sense only to a tool that knows the machine's relocations. */
	if (location->module && location->image->bodies && location->image->bodies->dwarf_version &&
	    is_foreign)
		add_trait(signature, "relocations", "foreign");
}

/* `image` is the one that was sampled, or NULL. */
static void add_build_ids(struct signature *signature, enum build_id_policy policy,
			  const struct image *image)
{
	if (policy == BUILDIDS_NONE)
		add_general_trait(signature, "build-id", "none");
	else if (image && (!image->build_id.size ||
			   (policy == BUILDIDS_MMAP && (image->kind == IMAGE_VDSO ||
							image->build_id.size > RECORDED_ID_SIZE))))
		add_trait(signature, "build-id", "none");
	else if (policy == BUILDIDS_MMAP)
		add_condition(signature, "build-id", "in the mapping");
	else
		add_general_trait(signature, "build-id", "in the header");
}

/* It counts as a trait only where nothing else is unusual. */
static void add_machine(struct signature *signature, const struct world *world)
{
	const char *name = scenario_word(world->scenario, KEYWORD_MACHINE) ?: "x86-64";

	/* An address of the kernel's keeps its machine. */
	if (scenario_places_kernel_code(world->scenario))
		return add_circumstance(signature, "machine", name);
	if (world->big_endian && !has_fact(&signature->traits, fact_of("relocations", "foreign")))
		add_trait(signature, "machine", "big-endian");
	if (text_is(name, "x86-64"))
		return;
	if (signature->traits.count)
		add_circumstance(signature, "machine", name);
	else
		add_trait(signature, "machine", name);
}

static bool is_in_iplt(const struct location *location)
{
	const struct section *section =
		location->image ? image_section_at(location->image, location->place) : NULL;

	return section && text_is(section->name, ".iplt");
}

static const char *site_of(const struct location *location)
{
	const struct image *image = location->image;

	if (location->mode > MODE_USER)
		return "guest";
	if (location->generated)
		return location->mode == MODE_USER ? "jit" : "bpf";
	if (!image)
		return location->mode == MODE_USER ? "user-gap" : "kernel-gap";
	const struct section *section = image_section_at(image, location->place);

	if (section && (starts_with(section->name, ".plt") || text_is(section->name, ".iplt")))
		return "plt";
	return image->kind == IMAGE_LIBRARY ? "program" : grammar[image->statement->keyword].name;
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* An inlined function or a caller too many is a fault of the frame that comes before it. */
static const struct true_frame *frame_of(const struct truth *truth, const struct finding *finding)
{
	struct frame_id outer = { finding->frame.role, .index = finding->frame.index };
	const struct true_frame *frame = truth_frame(truth, finding->sample, outer);

	if (frame || finding->sample == NO_SAMPLE)
		return truth_frame(truth, finding->sample, finding->frame) ?: frame;
	const struct true_sample *sample = &truth->samples.items[finding->sample];

	return &sample->frames[sample->caller_count];
}

void signature_init(struct signature *signature, const struct fixture *fixture,
		    enum verdict verdict, const struct finding *finding)
{
	const struct world *world = fixture->world;
	const struct true_frame *frame = finding ? frame_of(&fixture->truth, finding) : NULL;
	const struct location *location = frame ? frame->location : NULL;

	*signature = (struct signature){
		.verdict = finding ? fault_verdict(finding->fault) : verdict,
		.symptom = finding ? fault_name(finding->fault) : verdict_name(verdict),
		.site = location ? site_of(location) : "run",
		.source = "file",
		.is_unwound = location && location->is_unwound && location->id.index,
		.is_on_edge = location && location->is_on_edge,
	};
	/* Whatever gave the function two names, that symptom is the cause. */
	if (finding && finding->fault == FAULT_CALLED_INLINED)
		return add_general_trait(signature, "symptom", signature->symptom);
	/* Whichever linker put it there, a reader knows that section or does not. */
	if (location && is_in_iplt(location))
		return add_trait(signature, "stub", "in .iplt");
	/* Nothing says whose such an address is, so a reader may ask the kernel's map first. */
	if (location && location->mode == MODE_USER && location->id.role > FRAME_CALLER &&
	    finding->fault == FAULT_NO_NAME && has_kernel_map_from_0(world))
		return add_general_trait(signature, "kernel's map", "starts at 0");
	if (location && signature->is_unwound &&
	    (frame->expectation != EXPECT_NAME || !location->image))
		add_trait(signature, "caller", "has no file");
	add_statements(signature, world->scenario);
	add_files(signature, world);
	add_sources(signature, world);
	add_overlaps(signature, world);
	if (location)
		add_frame(signature, world, location, finding);
	add_build_ids(signature, world->recording.build_ids, location ? location->image : NULL);
	add_machine(signature, world);
	add_circumstance(signature, "symptom", signature->symptom);
	if (location)
		add_circumstance(signature, "evidence", finding->evidence ?: "");
	if (location && finding->sample)
		add_circumstance(signature, "sample", "not the first");
	vector_sort(&signature->ingredients, ascending);
}

void signature_note_ending(struct signature *signature, const struct judgement *judgement)
{
	if (judgement->status == -SIGPIPE)
		signature->symptom = "broken-pipe";
	signature->is_one_of_a_kind =
		judgement->status == -SIGPIPE || judgement->verdict == VERDICT_TIMEOUT;
}

void signature_of_report(struct signature *signature, const char *report)
{
	*signature = (struct signature){ VERDICT_CRASH, "sanitizer", "run", .source = "file" };
	add_general_trait(signature, "report", report);
}

void signature_add_backend(struct signature *signature, const char *backend)
{
	add_trait(signature, "back end", backend);
}

void signature_add_function(struct signature *signature, const char *function)
{
	put(&signature->functions, "function", function);
}
