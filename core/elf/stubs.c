#include "core/elf/stubs.h"

/* Steps over these bytes, if they are next. */
#define ACCEPT(code, bytes) accept_bytes(code, bytes, sizeof(bytes) - 1)

static bool accept_bytes(struct cursor *code, const char *bytes, size_t size)
{
	return code->left >= size && memcmp(code->at, bytes, size) == 0 && cursor_take(code, size);
}

/* Steps over an instruction whose bits under `mask` are `value`, and gives the other bits. */
static bool accept_word(struct cursor *code, uint32_t mask, uint32_t value, uint32_t *operand)
{
	struct cursor after = *code;
	uint32_t word = cursor_u32(&after);

	if (after.overrun || (word & mask) != value)
		return false;
	*operand = word & ~mask;
	*code = after;
	return true;
}

static bool accept_exactly(struct cursor *code, uint32_t value)
{
	uint32_t none;

	return accept_word(code, UINT32_MAX, value, &none);
}

static uint64_t sign_extend(uint64_t value, unsigned int bits)
{
	uint64_t sign = (uint64_t)1 << (bits - 1);

	return (value ^ sign) - sign;
}

static uint32_t decode_x86_64(struct stub_site site, uint64_t *slot)
{
	struct cursor code = site.code;

	ACCEPT(&code, "\xf3\x0f\x1e\xfa"); /* endbr64 */
	if (ACCEPT(&code, "\x41\xbb"))	   /* mold: mov $index, %r11d */
		cursor_u32(&code);
	ACCEPT(&code, "\xf2"); /* bnd */

	bool retpoline = ACCEPT(&code, "\x4c\x8b\x1d"); /* lld: mov slot(%rip), %r11 */

	if (!retpoline && !ACCEPT(&code, "\xff\x25")) /* jmp *slot(%rip) */
		return 0;

	uint64_t distance = sign_extend(cursor_u32(&code), 32);

	*slot = site.address + (site.code.left - code.left) + distance;
	return code.overrun ? 0 : retpoline ? 32 : 16;
}

static uint32_t decode_i386(struct stub_site site, uint64_t *slot)
{
	struct cursor code = site.code;

	ACCEPT(&code, "\xf3\x0f\x1e\xfb"); /* endbr32 */
	if (ACCEPT(&code, "\xb9"))	   /* mold: mov $index, %ecx */
		cursor_u32(&code);
	if (ACCEPT(&code, "\xff\x25")) /* jmp *slot */
		*slot = cursor_u32(&code);
	else if (ACCEPT(&code, "\xff\xa3")) /* jmp *slot(%ebx) */
		*slot = site.got + cursor_u32(&code);
	else
		return 0;
	return code.overrun ? 0 : 16;
}

/* An ARM immediate is eight bits, rotated right by twice the next four. */
static uint32_t arm_immediate(uint32_t operand)
{
	uint32_t value = operand & 0xff, rotation = (operand >> 8) * 2;

	return value >> rotation | value << (-rotation & 31);
}

static uint32_t decode_arm(struct stub_site site, uint64_t *slot)
{
	struct cursor code = site.code;
	uint32_t operand;

	code.big_endian &= !(site.header->flags & EF_ARM_BE8);

	struct cursor thumb = code;

	if (cursor_u16(&thumb) == 0x4778) /* bx pc, for callers in Thumb */
		cursor_u32(&code);

	uint32_t prefix = (uint32_t)(site.code.left - code.left);

	*slot = site.address + prefix + 8;
	/* ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip]; the distance */
	if (accept_exactly(&code, 0xe59fc004)) {
		if (!accept_exactly(&code, 0xe08cc00f) || !accept_exactly(&code, 0xe59cf000))
			return 0;
		code.big_endian = site.code.big_endian;
		*slot += 4 + (uint64_t)cursor_u32(&code);
		return code.overrun ? 0 : prefix + 16;
	}
	if (!accept_word(&code, 0xfffff000, 0xe28fc000, &operand)) /* add ip, pc, #n */
		return 0;
	*slot += arm_immediate(operand);
	for (int i = 0; i < 2 && accept_word(&code, 0xfffff000, 0xe28cc000, &operand); i++)
		*slot += arm_immediate(operand);		   /* add ip, ip, #n */
	if (!accept_word(&code, 0xfffff000, 0xe5bcf000, &operand)) /* ldr pc, [ip, #n]! */
		return 0;
	*slot += operand;
	return prefix + 16;
}

static uint32_t decode_arm64(struct stub_site site, uint64_t *slot)
{
	struct cursor code = cursor_over(site.code.at, site.code.left, false);
	bool landing_pad = accept_exactly(&code, 0xd503245f); /* bti c */
	uint64_t page = (site.address + (landing_pad ? 4 : 0)) & ~(uint64_t)0xfff;
	uint32_t adrp, ldr, add;

	/* adrp x16, slot; ldr x17, [x16, :lo12:slot]; add x16, x16, :lo12:slot */
	if (!accept_word(&code, 0x9f00001f, 0x90000010, &adrp) ||
	    !accept_word(&code, 0xffc003ff, 0xf9400211, &ldr))
		return 0;
	accept_word(&code, 0xffc003ff, 0x91000210, &add);
	*slot = page + (sign_extend((adrp >> 3 & 0x1ffffc) | adrp >> 29, 21) << 12) +
		(ldr >> 10) * 8;
	/* Plain stubs end with br x17. The others have autia1716 or a nop besides. */
	return !landing_pad && accept_exactly(&code, 0xd61f0220) &&
			       !accept_exactly(&code, 0xd503201f)
		       ? 16
		       : 24;
}

static uint32_t decode_riscv(struct stub_site site, uint64_t *slot)
{
	struct cursor code = cursor_over(site.code.at, site.code.left, false);
	uint32_t high, low;

	/* auipc t3, high; ld or lw t3, low(t3) */
	if (!accept_word(&code, 0x00000fff, 0x00000e17, &high) ||
	    !accept_word(&code, 0x000fefff, 0x000e2e03, &low))
		return 0;
	*slot = site.address + sign_extend(high, 32) + sign_extend(low >> 20, 12);
	return 16;
}

static uint32_t decode_s390x(struct stub_site site, uint64_t *slot)
{
	struct cursor code = site.code;

	if (!ACCEPT(&code, "\xc0\x10")) /* larl %r1, slot */
		return 0;
	*slot = site.address + 2 * sign_extend(cursor_u32(&code), 32);
	return ACCEPT(&code, "\xe3\x10\x10\x00\x00\x04") ? 32 : 0; /* lg %r1, 0(%r1) */
}

static const struct plt_format formats[] = {
	{ EM_X86_64, R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_IRELATIVE, 16, 16, 8,
	  decode_x86_64 },
	{ EM_386, R_386_JMP_SLOT, R_386_GLOB_DAT, R_386_IRELATIVE, 16, 16, 8, decode_i386 },
	{ EM_ARM, R_ARM_JUMP_SLOT, R_ARM_GLOB_DAT, R_ARM_IRELATIVE, 20, 12, 4, decode_arm },
	{ EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_IRELATIVE, 32, 16, 4,
	  decode_arm64 },
	{ EM_RISCV, R_RISCV_JUMP_SLOT, R_RISCV_64, R_RISCV_IRELATIVE, 32, 16, 16, decode_riscv },
	{ EM_S390, R_390_JMP_SLOT, R_390_GLOB_DAT, R_390_IRELATIVE, 32, 32, 16, decode_s390x },
};

const struct plt_format *plt_format_of(uint16_t machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].machine == machine)
			return &formats[i];
	return NULL;
}
