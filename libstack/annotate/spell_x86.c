#include "annotate/spell_x86.h"

void x86_hide_unused_operand(struct x86_instruction *in) {
    if (in->info.mnemonic == ZYDIS_MNEMONIC_NOP)
        in->info.operand_count_visible = MIN(in->info.operand_count_visible, 1);
}

// Appends the mnemonic if it ends in a condition that has a more usual name.
static bool add_conditional(struct buf *out, struct str mnemonic) {
    static const char *const stems[] = {"j", "set", "cmov"};
    static const char *const conditions[][2] = {{"z", "e"},   {"nz", "ne"}, {"nb", "ae"},
                                                {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}};
    for (size_t stem = 0; stem < COUNT_OF(stems); stem++) {
        if (!str_eat(&mnemonic, stems[stem]))
            continue;
        for (size_t i = 0; i < COUNT_OF(conditions); i++) {
            if (str_is(mnemonic, conditions[i][0])) {
                buf_printf(out, "%s%s", stems[stem], conditions[i][1]);
                return true;
            }
        }
        return false;
    }
    return false;
}

static char size_letter(const ZydisDecodedOperand *operand) {
    switch (operand->size) {
    case 8:
        return 'b';
    case 16:
        return 'w';
    case 32:
        return 'l';
    default:
        return 'q';
    }
}

// Appends the mnemonic if AT&T's syntax names it by the sizes from and to which it widens.
static bool add_widening(struct buf *out, const struct x86_instruction *in) {
    static const struct {
        ZydisMnemonic mnemonic;
        const char *name;
    } in_place[] = {
        {ZYDIS_MNEMONIC_CBW, "cbtw"}, {ZYDIS_MNEMONIC_CWDE, "cwtl"}, {ZYDIS_MNEMONIC_CDQE, "cltq"},
        {ZYDIS_MNEMONIC_CWD, "cwtd"}, {ZYDIS_MNEMONIC_CDQ, "cltd"},  {ZYDIS_MNEMONIC_CQO, "cqto"},
    };
    ZydisMnemonic mnemonic = in->info.mnemonic;
    for (size_t i = 0; i < COUNT_OF(in_place); i++) {
        if (mnemonic == in_place[i].mnemonic) {
            buf_text(out, in_place[i].name);
            return true;
        }
    }
    bool keeps_sign = mnemonic == ZYDIS_MNEMONIC_MOVSX || mnemonic == ZYDIS_MNEMONIC_MOVSXD;
    if (!keeps_sign && mnemonic != ZYDIS_MNEMONIC_MOVZX)
        return false;
    buf_printf(out, "mov%c%c%c", keeps_sign ? 's' : 'z', size_letter(&in->operands[1]),
               size_letter(&in->operands[0]));
    return true;
}

// Zydis adds a letter for the size of memory, as in movsdq. Only a conversion needs one.
static bool has_needless_suffix(const struct x86_instruction *in, struct str mnemonic) {
    if (str_has(mnemonic, "cvt"))
        return false;
    for (size_t i = 0; i < in->info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &in->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        ZydisRegisterClass kind = ZydisRegisterGetClass(operand->reg.value);
        if (kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_YMM || kind == ZYDIS_REGCLASS_ZMM)
            return true;
    }
    return false;
}

// Without a register among its operands, only a letter tells a 32-bit division from a 64-bit one.
static bool lacks_suffix(const struct x86_instruction *in, struct str printed) {
    static const char *const sized[] = {"div", "idiv", "mul", "imul", "inc", "dec", "neg", "not"};
    if (in->info.operand_count_visible != 1 || in->operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY)
        return false;
    for (size_t i = 0; i < COUNT_OF(sized); i++)
        if (str_is(printed, sized[i]))
            return true;
    return false;
}

// In AT&T's syntax a star marks an indirect jump or call. Zydis 4.0 leaves it out.
static void add_att_operands(struct buf *out, const struct x86_instruction *in, struct str text) {
    ZydisMnemonic mnemonic = in->info.mnemonic;
    bool leaves = mnemonic == ZYDIS_MNEMONIC_JMP || mnemonic == ZYDIS_MNEMONIC_CALL;
    ZydisOperandType type = in->operands[0].type;
    bool is_indirect = type == ZYDIS_OPERAND_TYPE_REGISTER || type == ZYDIS_OPERAND_TYPE_MEMORY;
    if (leaves && is_indirect && !str_has(text, "*")) {
        struct str operand = str_word_back(&text);
        buf_printf(out, "%.*s*%.*s", STR_ARG(text), STR_ARG(operand));
        return;
    }
    buf_add(out, text);
}

void x86_respell(struct buf *out, const struct x86_instruction *in, struct str text, bool is_att) {
    const char *name = ZydisMnemonicGetString(in->info.mnemonic);
    struct str mnemonic = str_of(name);
    size_t start = str_find(text, name); // after any prefixes
    buf_add(out, str_upto(text, start));
    struct str rest = str_from(text, start);
    struct str printed = str_upto(rest, str_index(rest, ' '));
    rest = str_from(rest, printed.len);

    if (is_att && has_needless_suffix(in, mnemonic))
        printed = str_upto(printed, mnemonic.len);
    bool is_respelled = add_conditional(out, printed) || (is_att && add_widening(out, in));
    if (!is_respelled)
        buf_add(out, printed);
    if (is_att && lacks_suffix(in, printed))
        buf_char(out, size_letter(&in->operands[0]));
    if (is_att)
        add_att_operands(out, in, rest);
    else
        buf_add(out, rest);
}
