#include "core/resolve/sources/cache.h"

#include "core/resolve/sources/build_id.h"

/* The id goes between `before` and `after`, with `separator` after its first byte. */
struct pattern {
	const char *before, *separator, *after;
};

static struct place spell(struct resolver *resolver, struct place folder, struct pattern pattern,
			  const struct recorded_id *id, size_t size)
{
	const char *hex = build_id_hex(resolver, id->bytes, size);

	folder.path = resolver_printf(resolver, "%s%s%.2s%s%s%s", folder.path, pattern.before, hex,
				      pattern.separator, hex + strnlen(hex, 2), pattern.after);
	return folder;
}

/* Writers disagree about padding a short id with zeros, in the recording and in file names. */
static bool find_spelling(struct resolver *resolver, struct place folder, struct pattern pattern,
			  const struct recorded_id *id, struct place *found, struct file_info *info)
{
	*found = spell(resolver, folder, pattern, id, id->size);
	if (place_stat(resolver, *found, info))
		return true;
	for (size_t size = RECORDED_ID_MAX; size > 0; size--) {
		if (size != id->size && (size == RECORDED_ID_MAX || id->padded)) {
			struct place other = spell(resolver, folder, pattern, id, size);

			if (place_stat(resolver, other, info)) {
				*found = other;
				return true;
			}
		}
		if (id->bytes[size - 1])
			break;
	}
	return false;
}

struct place build_id_link(struct resolver *resolver, struct place folder,
			   const struct recorded_id *id, const char *suffix)
{
	struct file_info info;
	struct place found;

	find_spelling(resolver, folder, (struct pattern){ "/.build-id/", "/", suffix }, id, &found,
		      &info);
	return found;
}

/* ELF, gzip, xz or zstd. */
static bool holds_binary(struct resolver *resolver, struct place place)
{
	static const char *const magics[] = { "\177E", "\x1f\x8b", "\xfd\x37", "\x28\xb5" };
	char start[2];

	if (place_read(resolver, place, start, sizeof(start)) != sizeof(start))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(magics); i++)
		if (memcmp(start, magics[i], sizeof(start)) == 0)
			return true;
	return false;
}

static bool find_unlinked(struct resolver *resolver, const struct recorded_id *id, const char *name,
			  struct place *entry, struct file_info *info)
{
	struct pattern pattern = { resolver_printf(resolver, "/%s/", name + (name[0] == '/')), "",
				   "" };
	struct place found;

	if (!find_spelling(resolver, resolver->cache, pattern, id, &found, info))
		return false;
	*entry = found;
	return true;
}

struct place cache_place(struct resolver *resolver, const struct recorded_id *id,
			 const char *recorded_name, const char *leaf)
{
	struct pattern link = { "/.build-id/", "/", "" };
	struct file_info info;
	struct place entry;

	if (!resolver->cache.path)
		return resolver->cache;
	bool exists = find_spelling(resolver, resolver->cache, link, id, &entry, &info) ||
		      find_unlinked(resolver, id, recorded_name, &entry, &info);

	if (!exists || info.type == FILE_FOLDER)
		return place_extend(resolver, entry, resolver_printf(resolver, "/%s", leaf));
	if (text_is(leaf, "debug") || holds_binary(resolver, entry) == text_is(leaf, "kallsyms"))
		return (struct place){ 0 };
	return entry;
}

struct place cache_kcore_folder(struct resolver *resolver, const struct recorded_id *id)
{
	struct place folder = { 0 };
	struct file_info info;

	if (resolver->cache.path)
		find_unlinked(resolver, id, "[kernel.kcore]", &folder, &info);
	return folder;
}
